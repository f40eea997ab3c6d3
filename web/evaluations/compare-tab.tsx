import type { Comparison, EvaluationSummary } from "../../src/domain/evaluation-report.js";
import { comparisonHeadline, differencesTable } from "../../src/domain/evaluation-tables.js";
import { withQuery } from "../core/api.js";
import { counted } from "../core/format.js";
import { useQuery } from "../core/router.js";
import { useApi } from "../core/use-api.js";
import { Select } from "../ui/controls.js";
import { Icon } from "../ui/icon.js";
import { Notes } from "../ui/notes.js";
import { Bullets, Card } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { FORMATS, TextTable } from "../ui/text-table.js";
import { evaluationName, useEvaluations } from "./evaluations-page.js";

export function CompareTab({ evaluation: { id, set } }: { readonly evaluation: EvaluationSummary }) {
  const listed = useEvaluations();
  const others = listed.data?.evaluations.filter((each) => each.id !== id) ?? [];
  const [{ baseline = (others.find((each) => each.set === set) ?? others[0])?.id }, change] = useQuery();
  const comparison = useApi<Comparison>(baseline && withQuery(`/evaluations/${id}/comparison`, { baseline }));
  const options = others.map((each) => [each.id, `Baseline: ${evaluationName(each)} (${each.id})`] as const);
  return (
    <Loaded from={listed}>
      {() =>
        baseline ? (
          <>
            <div class="controls">
              <Select label="Baseline" value={baseline} options={options} onChange={(to) => change({ baseline: to })} />
            </div>
            <Loaded from={comparison}>{(made) => <Differences comparison={made} />}</Loaded>
          </>
        ) : (
          <Card>
            <Empty icon="flask" title="There is no other evaluation to compare with" />
          </Card>
        )
      }
    </Loaded>
  );
}

function Differences({ comparison }: { readonly comparison: Comparison }) {
  const { regressed, tasks, lost, notes } = comparison;
  return (
    <>
      <div class={`notice tone-${regressed ? "bad" : "good"}`} role="status">
        <Icon name={regressed ? "alert" : "check"} />
        <div>{comparisonHeadline(comparison)}</div>
      </div>
      <Card title={`This evaluation as the candidate, on ${counted(tasks, "shared task")}`} flush>
        <TextTable label="Differences" table={differencesTable(comparison, FORMATS)} />
      </Card>
      <Notes notes={notes} />
      {lost.length > 0 && (
        <Card title="Passed less often">
          <Bullets items={lost.map(({ id, title }) => `${id}: ${title}`)} />
        </Card>
      )}
    </>
  );
}
