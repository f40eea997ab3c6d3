import type { EvaluationSummary } from "../../src/domain/evaluation-report.js";
import { count, dollars } from "../core/format.js";
import { useApi } from "../core/use-api.js";
import { Interval } from "../plots/intervals.js";
import { Card, PageHeader, Scroller, When } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { TableHead } from "../ui/table-head.js";

export const useEvaluations = () => useApi<{ evaluations: readonly EvaluationSummary[] }>("/evaluations", 10_000);
export const evaluationName = ({ model, set }: EvaluationSummary): string => `${model ?? "No model"} on ${set}`;

export function EvaluationsPage() {
  return (
    <>
      <PageHeader title="Evaluations" lead="How a model and settings do on your own history" />
      <Loaded from={useEvaluations()}>
        {({ evaluations }) => (evaluations.length > 0 ? <List evaluations={evaluations} /> : <NoEvaluation />)}
      </Loaded>
    </>
  );
}

const NoEvaluation = () => (
  <Card>
    <Empty icon="flask" title="No evaluation yet">
      <p>
        In a repository, run <code>pullwright eval mine</code> to make tasks of its past fixes, and then{" "}
        <code>pullwright eval run tasks.json</code>. Nothing is published.
      </p>
    </Empty>
  </Card>
);

const List = ({ evaluations }: { readonly evaluations: readonly EvaluationSummary[] }) => (
  <Card flush>
    <Scroller label="Evaluations">
      <table class="tall">
        <TableHead words={["Evaluation", "pass@1, with its 95% interval"]} numbers={["Attempts", "Cost", "Started"]} />
        <tbody>
          {evaluations.map((each) => (
            <tr key={each.id}>
              <th scope="row" class="named">
                <a href={`/evaluations/${each.id}`}>{evaluationName(each)}</a>
                <div class="row-note">{each.id}</div>
              </th>
              <td>
                <Interval estimate={each.passAt1} />
              </td>
              <td class="number">
                {count(each.attempts)}
                {!each.finished && ` of ${count(each.tasks * each.k)}`}
              </td>
              <td class="number">{dollars(each.costUsd)}</td>
              <td class="number">
                <When time={each.createdAt} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  </Card>
);
