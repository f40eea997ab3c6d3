import { FIGURE_NAMES, type FigureName, type Overview } from "../../src/domain/overview.js";
import { counted, dollars } from "../core/format.js";
import { Icon } from "../ui/icon.js";
import { Badge, type Mark, Stat } from "../ui/parts.js";
import { FIGURES, markFor, meets, targetText, valueText } from "./figures.js";

/** Fewer finished tickets than this say little either way. */
const FEW = 5;

/** Only a forge can say what was merged. Without one, the proof is the best that is known. */
function keyFigures({ total }: Overview): FigureName[] {
  const hasForge = total.figures.mergePercent.value !== null;
  const results: FigureName[] = hasForge
    ? ["cleanMergePercent", "revertPercent"]
    : ["provenPercent", "handBackPercent"];
  return [...results, "usdPerTicket", "ticketMinutes"];
}

function headline(overview: Overview, missed: number): Mark {
  const { usdPerTicket, mergePercent } = overview.total.figures;
  if ((mergePercent.sample || usdPerTicket.sample) < FEW) return ["plain", "clock", "Too early to say"];
  if (missed > 0) return ["bad", "alert", `The agent misses ${missed} of its 4 key targets`];
  return [
    "good",
    "check",
    mergePercent.sample > 0 ? "The agent is earning its keep" : "The agent meets its key targets",
  ];
}

function account({ total: { tickets, reviews, spentUsd, fates, figures } }: Overview): string {
  const made =
    fates.merged > 0
      ? `${fates.merged.toLocaleString("en-US")} merged`
      : `${fates.ready.toLocaleString("en-US")} ready for review`;
  const work = `${counted(tickets, "ticket")}${reviews > 0 ? ` and ${counted(reviews, "review")}` : ""}`;
  const each = figures.usdPerMerge.value === null ? "" : `, at ${dollars(figures.usdPerMerge.value)} a merge`;
  return `${work} cost ${dollars(spentUsd)}. ${made}${each}.`;
}

export function Verdict({ overview, onOpen }: { overview: Overview; onOpen(name: FigureName): void }) {
  const keys = keyFigures(overview);
  const missed = FIGURE_NAMES.filter((name) => meets(name, overview.total.figures[name].value, overview) === false);
  const others = missed.filter((name) => !keys.includes(name));
  const [tone, icon, words] = headline(overview, missed.length - others.length);
  return (
    <section class="card flush verdict">
      <div class="verdict-head">
        <span class={`seal tone-${tone}`}>
          <Icon name={icon} />
        </span>
        <div>
          <h2>{words}</h2>
          <p class="muted">
            {account(overview)}
            {others.length > 0 && " Also off target: "}
            {others.map((name, index) => (
              <>
                <button type="button" class="link" onClick={() => onOpen(name)}>
                  {FIGURES[name].title.replace(/,.*/, "").toLowerCase()}
                </button>
                {index < others.length - 1 ? ", " : "."}
              </>
            ))}
          </p>
        </div>
      </div>
      <dl class="stats">
        {keys.map((name) => {
          const mark = markFor(name, overview);
          return (
            <Stat key={name} label={FIGURES[name].title} value={valueText(name, overview.total.figures[name].value)}>
              {mark && <Badge mark={mark} />}
              {targetText(name, overview)}
            </Stat>
          );
        })}
      </dl>
    </section>
  );
}
