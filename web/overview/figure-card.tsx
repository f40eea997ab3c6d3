import type { FigureName, Overview } from "../../src/domain/overview.js";
import { counted, dollars, repoName } from "../core/format.js";
import { Chart, Ranking } from "../plots/chart.js";
import { Plot } from "../plots/plot.js";
import { Dialog } from "../ui/controls.js";
import { Badge } from "../ui/parts.js";
import { FIGURES, hasCeiling, markFor, meets, plotOf, targetText, valueText } from "./figures.js";

interface Props {
  readonly name: FigureName;
  readonly overview: Overview;
}

function Reading({ name, overview }: Props) {
  const { value, sample } = overview.total.figures[name];
  const mark = markFor(name, overview);
  const notes = [
    targetText(name, overview),
    hasCeiling(name) && `ceiling ${dollars(overview.budgetUsd)}`,
    value !== null && counted(sample, FIGURES[name].of),
  ];
  return (
    <div>
      <p class="reading">
        <span class={value === null ? "stat-value unknown" : "stat-value"}>{valueText(name, value)}</span>
        {mark && <Badge mark={mark} />}
      </p>
      <p class="stat-note">{notes.filter(Boolean).join(" · ")}</p>
    </div>
  );
}

export function FigureCard({ name, overview, onOpen }: Props & { onOpen(name: FigureName): void }) {
  const { title, needs } = FIGURES[name];
  return (
    <article class="card figure">
      <h3>
        <button type="button" class="covering" aria-haspopup="dialog" onClick={() => onOpen(name)}>
          {title}
        </button>
      </h3>
      <Reading name={name} overview={overview} />
      {overview.total.figures[name].value === null ? (
        <p class="no-plot">{needs}</p>
      ) : (
        <Plot data={plotOf(name, overview)} height={104} small />
      )}
    </article>
  );
}

export function FigureDialog({ name, overview, onClose }: Props & { onClose(): void }) {
  const { title, meaning, needs, of } = FIGURES[name];
  const rows = overview.repositories.map(({ repo, figures }) => {
    const { value, sample } = figures[name];
    return {
      label: repoName(repo),
      value: value ?? 0,
      text: value === null ? "Unknown" : `${valueText(name, value)} · ${counted(sample, of)}`,
      tone: meets(name, value, overview) === false ? ("bad" as const) : ("info" as const),
    };
  });
  return (
    <Dialog title={title} onClose={onClose}>
      <p class="muted">{meaning}</p>
      <Reading name={name} overview={overview} />
      {overview.total.figures[name].value === null ? (
        <p class="no-plot">{needs}</p>
      ) : (
        <>
          <Chart data={plotOf(name, overview, { large: true })} height={230} />
          <div>
            <h3>By repository</h3>
            <Ranking rows={rows} />
          </div>
        </>
      )}
      <p class="muted">
        To change the target, set <code>targets.{name}</code> in the operator's settings.
      </p>
    </Dialog>
  );
}
