import type { RolloutStanding } from "../../src/domain/rollout.js";
import { armsTable, modeText, shadowTable, trialText } from "../../src/domain/rollout-tables.js";
import { count, day, repoName } from "../core/format.js";
import { Chart } from "../plots/chart.js";
import type { PlotData } from "../plots/plot.js";
import { Icon, type IconName } from "../ui/icon.js";
import { Badge, Card, Prose, type Tone } from "../ui/parts.js";
import { FORMATS, TextTable } from "../ui/text-table.js";

const LOOKS: Readonly<Record<RolloutStanding["mode"], readonly [Tone, IconName]>> = {
  off: ["plain", "minus"],
  shadow: ["info", "dark"],
  canary: ["warn", "flask"],
  live: ["good", "check"],
};

/** The plot ends where the canary was withdrawn, since later evidence would dwarf the rest. */
function evidencePlot({ name, evidence, decisiveEvidence }: RolloutStanding): PlotData {
  const values = evidence.slice(0, evidence.findIndex((each) => each >= decisiveEvidence) + 1 || undefined);
  return {
    title: `Evidence against the canary ${name}`,
    axis: "Ticket",
    labels: values.map((_, index) => String(index + 1)),
    numbered: true,
    shape: "line",
    format: (value) => count(value, 1),
    guides: [{ label: "Withdrawn at", value: decisiveEvidence, always: true }],
    series: [{ name: "Evidence that it does worse, ticket by ticket", ink: "main", values }],
  };
}

export function RolloutCard({ standing }: { readonly standing: RolloutStanding }) {
  const { name, mode, repositories, projects, evidence, withdrawal, shadow, latest } = standing;
  const look = withdrawal ? (["bad", "undo"] as const) : LOOKS[mode];
  const aside = (
    <span class="facts">
      {[...repositories, ...projects].join(", ")}
      <Badge mark={[...look, modeText(standing)]} />
    </span>
  );
  return (
    <Card title={name} aside={aside} flush>
      <div class="rollout">
        {withdrawal && (
          <div class="notice tone-bad">
            <Icon name="undo" />
            <div>
              Withdrawn on {day(withdrawal.at)}. {withdrawal.reason} New tickets get the current settings.
            </div>
          </div>
        )}
        {mode === "off" ? (
          <p class="muted">No ticket is taken.</p>
        ) : (
          <TextTable label={`Tickets of ${name}`} table={armsTable(standing, FORMATS)} />
        )}
        {shadow && <TextTable label={`${name} beside the people's fixes`} table={shadowTable(shadow, FORMATS)} />}
        {evidence.length > 0 && <Chart data={evidencePlot(standing)} height={180} />}
        {latest.length > 0 && (
          <details>
            <summary>Latest tickets</summary>
            <ul class="bullets">
              {latest.map((trial) => (
                <li key={trial.runId}>
                  <a href={`/runs/${trial.runId}`}>{trial.title}</a>{" "}
                  <span class="row-note">{repoName(trial.repo)}</span>
                  <Prose text={trialText(standing, trial)} />
                </li>
              ))}
            </ul>
          </details>
        )}
      </div>
    </Card>
  );
}
