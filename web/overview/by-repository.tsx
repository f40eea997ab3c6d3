import { useState } from "preact/hooks";
import type { FigureName, Overview } from "../../src/domain/overview.js";
import { count, dollars, repoName } from "../core/format.js";
import { Icon } from "../ui/icon.js";
import { Card, Meter, Scroller } from "../ui/parts.js";
import { TableHead } from "../ui/table-head.js";
import { meets, valueText } from "./figures.js";

const SHOWN = 8;
const COLUMNS: readonly (readonly [FigureName, string])[] = [
  ["mergePercent", "Merged"],
  ["revertPercent", "Reverted"],
  ["provenPercent", "Proven"],
  ["usdPerTicket", "Per ticket"],
  ["ticketMinutes", "p95"],
  ["usefulCommentPercent", "Useful comments"],
];

export function ByRepository({ overview, onChoose }: { overview: Overview; onChoose(repo: string): void }) {
  const [all, setAll] = useState(false);
  const { repositories } = overview;
  const most = repositories[0]?.tickets ?? 0;
  const more = repositories.length > SHOWN && (
    <button type="button" class="link" onClick={() => setAll(!all)}>
      {all ? "Show the busiest" : `Show all ${repositories.length}`}
    </button>
  );
  return (
    <Card title="By repository" aside={more} flush>
      <Scroller label="Figures by repository">
        <table class="tall">
          <TableHead words={["Repository", "Tickets"]} numbers={["Spent", ...COLUMNS.map(([, title]) => title)]} />
          <tbody>
            {repositories.slice(0, all ? undefined : SHOWN).map(({ repo, tickets, spentUsd, figures }) => (
              <tr key={repo}>
                <th scope="row">
                  <button type="button" class="link strong" title={repo} onClick={() => onChoose(repo)}>
                    {repoName(repo)}
                  </button>
                </th>
                <td>
                  <span class="with-meter">
                    <Meter share={tickets / most} />
                    {count(tickets)}
                  </span>
                </td>
                <td class="number">{dollars(spentUsd)}</td>
                {COLUMNS.map(([name]) => (
                  <Cell
                    key={name}
                    text={valueText(name, figures[name].value)}
                    met={meets(name, figures[name].value, overview)}
                  />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}

function Cell({ text, met }: { readonly text: string; readonly met?: boolean }) {
  if (met !== false) return <td class={met ? "number" : "number muted"}>{text}</td>;
  return (
    <td class="number missed">
      <Icon name="alert" /> {text}
      <span class="unseen">, off target</span>
    </td>
  );
}
