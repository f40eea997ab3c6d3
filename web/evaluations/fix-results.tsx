import { useState } from "preact/hooks";
import type { EvaluationReport, FixReport } from "../../src/domain/evaluation-report.js";
import { judgedTable, measuresTable } from "../../src/domain/evaluation-tables.js";
import {
  estimateText,
  FAILURE_CAUSES,
  GROUPINGS,
  intervalText,
  namesOf,
  rateLabels,
  ratesShown,
  shareText,
} from "../../src/domain/evaluation-words.js";
import { count, repoName } from "../core/format.js";
import { Chart, Ranking } from "../plots/chart.js";
import { Interval } from "../plots/intervals.js";
import { Segments } from "../ui/controls.js";
import { Card, Scroller, Stat } from "../ui/parts.js";
import { FORMATS, TextTable } from "../ui/text-table.js";
import { costsPlot, curvePlot } from "./plots.js";

export function FixResults({ report, fixes }: { readonly report: EvaluationReport; readonly fixes: FixReport }) {
  const { id, k } = report.evaluation;
  const labels = rateLabels(k);
  const causes = namesOf(FAILURE_CAUSES).map((cause) => ({
    label: FAILURE_CAUSES[cause],
    value: fixes.causes[cause],
    text: count(fixes.causes[cause]),
    href: `/evaluations/${id}/tasks?cause=${cause}`,
    tone: "warn" as const,
  }));
  return (
    <>
      <Card flush>
        <dl class="stats">
          {ratesShown(k).map((name) => {
            const rate = fixes.rates[name];
            return (
              <Stat key={name} label={labels[name].label} value={rate ? shareText(rate.value) : "Unknown"}>
                {rate && `95% interval ${intervalText(rate)}: `}
                {labels[name].meaning}
              </Stat>
            );
          })}
        </dl>
      </Card>
      <div class="split">
        <Groups fixes={fixes} k={k} />
        <Card title="Failed attempts, by cause">
          <Ranking rows={causes} />
          <p class="stat-note">Proven changes that pass: {estimateText(fixes.provenAndPassed)}</p>
        </Card>
      </div>
      <div class={k > 1 ? "halves" : undefined}>
        {k > 1 && (
          <Card title="With more attempts">
            <Chart data={curvePlot(fixes)} height={200} />
          </Card>
        )}
        <Card title="Attempts by cost">
          <Chart data={costsPlot(report)} height={200} />
        </Card>
      </div>
      <div class="split unstretched">
        <Card title="The changes" flush>
          <TextTable label="Measures of the changes" table={measuresTable(fixes, FORMATS)} />
        </Card>
        <Card title="Judged for mergeability" aside={<a href={`/evaluations/${id}/judge`}>Judge a sample</a>} flush>
          {fixes.judged.changes > 0 ? (
            <TextTable label="Verdicts" table={judgedTable(fixes)} />
          ) : (
            <p class="no-plot">Tests cannot tell whether you would merge a change. Nobody has judged these yet.</p>
          )}
        </Card>
      </div>
    </>
  );
}

function Groups({ fixes, k }: { readonly fixes: FixReport; readonly k: number }) {
  const [grouping, choose] = useState<keyof typeof GROUPINGS>("language");
  const options = namesOf(GROUPINGS).map((name) => [name, GROUPINGS[name]] as const);
  const chooser = <Segments<typeof grouping> label="Group by" value={grouping} options={options} onChange={choose} />;
  return (
    <Card title="By group" aside={chooser} flush>
      <Scroller label="Pass rates by group">
        <table>
          <thead>
            <tr>
              <th scope="col">{GROUPINGS[grouping]}</th>
              <th scope="col" class="number">
                Tasks
              </th>
              <th scope="col">pass@1</th>
              {k > 1 && <th scope="col">pass^{k}</th>}
            </tr>
          </thead>
          <tbody>
            {fixes.groups[grouping].map(({ name, tasks, passAt1, passHatK }) => (
              <tr key={name}>
                <th scope="row" title={name}>
                  {grouping === "repo" ? repoName(name) : name}
                </th>
                <td class="number">{count(tasks)}</td>
                {(k > 1 ? [passAt1, passHatK] : [passAt1]).map((estimate, index) => (
                  <td key={index}>
                    <Interval estimate={estimate} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </Card>
  );
}
