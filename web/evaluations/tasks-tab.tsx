import type { EvaluationReport, ReportedTask } from "../../src/domain/evaluation-report.js";
import { FAILURE_CAUSES } from "../../src/domain/evaluation-words.js";
import { counted, dollars, repoName } from "../core/format.js";
import { useQuery } from "../core/router.js";
import { Select } from "../ui/controls.js";
import { Badge, Card, Prose } from "../ui/parts.js";

const CAUSES = [["", "All tasks"] as const, ...Object.entries(FAILURE_CAUSES)];

export function TasksTab({ report: { tasks, fixes } }: { readonly report: EvaluationReport }) {
  const [{ cause = "" }, change] = useQuery();
  const shown = tasks.filter(({ attempts }) => !cause || attempts.some((attempt) => attempt.cause === cause));
  const filter = fixes && (
    <Select label="Cause of failure" value={cause} options={CAUSES} onChange={(chosen) => change({ cause: chosen })} />
  );
  return (
    <Card title={counted(shown.length, "task")} aside={filter} flush>
      <ul class="rows">
        {shown.map((task) => (
          <Task key={task.id} task={task} />
        ))}
      </ul>
    </Card>
  );
}

const Task = ({ task: { id, title, repo, language, kind, attempts } }: { readonly task: ReportedTask }) => (
  <li class="task">
    <strong>{title}</strong>
    <p class="row-note">{[id, repoName(repo), language, kind].join(" · ")}</p>
    {attempts.map(({ number, runId, passed, cause, why, measures: { costUsd = 0, changedLines } }) => (
      <div key={runId} class="attempt">
        <a href={`/runs/${runId}`}>Attempt {number}</a>
        <Badge
          mark={passed ? ["good", "check", "Passed"] : ["warn", "cross", cause ? FAILURE_CAUSES[cause] : "Failed"]}
        />
        <span class="row-note">
          {dollars(costUsd)}
          {changedLines !== undefined && ` · ${counted(changedLines, "line")}`}
        </span>
        {why && <Prose text={why} />}
      </div>
    ))}
  </li>
);
