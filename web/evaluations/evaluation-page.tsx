import type { EvaluationReport } from "../../src/domain/evaluation-report.js";
import { negativesTable, reviewsTable } from "../../src/domain/evaluation-tables.js";
import { counted, dollars, moment } from "../core/format.js";
import { useApi } from "../core/use-api.js";
import { Tabs } from "../ui/controls.js";
import { Notes } from "../ui/notes.js";
import { Card, PageHeader } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { FORMATS, TextTable } from "../ui/text-table.js";
import { CompareTab } from "./compare-tab.js";
import { evaluationName } from "./evaluations-page.js";
import { FixResults } from "./fix-results.js";
import { JudgeTab } from "./judge-tab.js";
import { TasksTab } from "./tasks-tab.js";

const REFRESH_MS = 15_000;
const TABS = { "": "Results", tasks: "Tasks", judge: "Judge", compare: "Compare" };

export function EvaluationPage({ id, tab = "" }: { readonly id: string; readonly tab?: string }) {
  const resource = useApi<EvaluationReport>(`/evaluations/${id}`, REFRESH_MS);
  const { evaluation, fixes } = resource.data ?? {};
  const lead =
    evaluation &&
    [
      counted(evaluation.tasks, "task"),
      `${counted(evaluation.k, "attempt")} each`,
      dollars(evaluation.costUsd),
      moment(Date.parse(evaluation.createdAt)),
    ].join(" · ");
  const tabs = Object.entries(TABS)
    .filter(([name]) => name !== "judge" || fixes)
    .map(([name, label]) => ({ href: `/evaluations/${id}/${name}`, label, current: name === tab }));

  return (
    <>
      <PageHeader title={evaluation ? evaluationName(evaluation) : "Evaluation"} lead={lead} />
      <Loaded from={resource}>
        {(report) => (
          <>
            <Tabs label="Parts of the evaluation" tabs={tabs} />
            {tab === "tasks" ? (
              <TasksTab report={report} />
            ) : tab === "judge" ? (
              <JudgeTab id={id} onJudged={resource.reload} />
            ) : tab === "compare" ? (
              <CompareTab evaluation={report.evaluation} />
            ) : (
              <Results report={report} />
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function Results({ report }: { readonly report: EvaluationReport }) {
  const { fixes, reviews, negatives, notes, tasks } = report;
  return (
    <>
      <Notes notes={notes} />
      {tasks.length === 0 && (
        <Card>
          <Empty icon="clock" title="No attempt has ended yet" />
        </Card>
      )}
      {fixes && <FixResults report={report} fixes={fixes} />}
      {reviews && (
        <Card title="Reviews" flush>
          <TextTable label="Reviews" table={reviewsTable(reviews, FORMATS)} />
        </Card>
      )}
      {negatives && (
        <Card title="Negative cases, where stopping is right" flush>
          <TextTable label="Negative cases" table={negativesTable(negatives)} />
        </Card>
      )}
    </>
  );
}
