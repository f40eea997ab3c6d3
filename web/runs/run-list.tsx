import type { ComponentChildren } from "preact";
import type { RunSummary } from "../../src/domain/run-story.js";
import { withQuery } from "../core/api.js";
import { withoutPreamble } from "../core/causes.js";
import { counted, dollars, duration, repoName } from "../core/format.js";
import { useQuery } from "../core/router.js";
import { useApi } from "../core/use-api.js";
import { markOf, VERDICTS } from "../ui/marks.js";
import { Badge, Card, Prose, When } from "../ui/parts.js";
import { Loaded } from "../ui/states.js";
import { TableHead } from "../ui/table-head.js";

const REFRESH_MS = 500;

interface Props {
  readonly filter: Readonly<Record<string, string | undefined>>;
  readonly empty: ComponentChildren;
  /** Each row also says why the run stopped. */
  readonly withReasons?: boolean;
}

/** One live page of runs. Older pages are in the address, so the back button works. */
export function RunList({ filter, empty, withReasons }: Props) {
  const [query] = useQuery();
  const { before } = query;
  const page = useApi<{ runs: RunSummary[]; next: string | null }>(
    withQuery("/runs", { ...filter, before }),
    REFRESH_MS,
  );
  const from = (run?: string): string => withQuery(location.pathname, { ...query, before: run });

  return (
    <Loaded from={page}>
      {({ runs, next }) => (
        <>
          <p class="unseen" role="status">
            {counted(runs.length, "run")} shown
          </p>
          {runs.length === 0 ? empty : <RunTable runs={runs} withReasons={withReasons} />}
          {(before || next) && (
            <nav class="controls pages" aria-label="Pages">
              {before && (
                <a class="button" href={from()} onClick={() => scrollTo(0, 0)}>
                  Newest
                </a>
              )}
              {next && (
                <a class="button" href={from(next)} onClick={() => scrollTo(0, 0)}>
                  Older
                </a>
              )}
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}

const RunTable = ({ runs, withReasons }: { runs: readonly RunSummary[]; withReasons?: boolean }) => (
  <Card flush>
    <table class="runs">
      <TableHead words={["Run", "Status", "Proof"]} numbers={["Cost", "Time", "Started"]} />
      <tbody>
        {runs.map((run) => (
          <tr key={run.runId}>
            <th scope="row">
              <a class="covering" href={`/runs/${run.runId}`}>
                {run.title}
              </a>
              <span class="row-note">
                {run.kind === "review" &&
                  `Review${run.findings === null ? "" : `, ${counted(run.findings, "finding")}`} · `}
                {repoName(run.repo)} · {run.requestedBy.replace(/ <.*>$/, "")} · <code>{run.runId}</code>
              </span>
              {withReasons && (
                <div class="row-reason">
                  <Prose text={withoutPreamble(run.reason ?? "")} />
                </div>
              )}
            </th>
            <td>
              <Badge mark={markOf(run)} />
            </td>
            <td class="muted optional">{run.verdict ? VERDICTS[run.verdict][2] : "None"}</td>
            <td class="number">{dollars(run.costUsd)}</td>
            <td class="number optional">{duration(run.durationMs)}</td>
            <td class="number muted">
              <When time={run.createdAt} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  </Card>
);
