import { useState } from "preact/hooks";
import type { SampledChange } from "../../src/domain/evaluation-report.js";
import { MERGEABILITY, type Mergeability, namesOf } from "../../src/domain/evaluation-words.js";
import { exposeInvisible } from "../../src/domain/invisible.js";
import { post } from "../core/api.js";
import { repoName } from "../core/format.js";
import { useAction, useApi } from "../core/use-api.js";
import { Card, Prose, Scroller } from "../ui/parts.js";
import { Empty, Failure, Loaded } from "../ui/states.js";

export function JudgeTab({ id, onJudged }: { readonly id: string; onJudged(): void }) {
  const sample = useApi<{ changes: readonly SampledChange[] }>(`/evaluations/${id}/sample`);
  const [chosen, choose] = useState<number>();
  return (
    <Loaded from={sample}>
      {({ changes }) => {
        const firstOpen = changes.findIndex(({ own }) => !own);
        const index = chosen ?? Math.max(0, firstOpen);
        const change = changes[index];
        if (!change) {
          return (
            <Card>
              <Empty icon="pencil" title="No change was delivered, so there is none to judge" />
            </Card>
          );
        }
        const move = (by: number) => choose(Math.min(changes.length - 1, Math.max(0, index + by)));
        const judged = (): void => {
          move(1);
          sample.reload();
          onJudged();
        };
        return (
          <>
            <div class="row-head">
              <p class="muted" role="status">
                Change {index + 1} of {changes.length}. You have judged {changes.filter(({ own }) => own).length}.
              </p>
              <div class="controls">
                <button type="button" class="button" disabled={index === 0} onClick={() => move(-1)}>
                  Previous
                </button>
                <button type="button" class="button" disabled={index === changes.length - 1} onClick={() => move(1)}>
                  Next
                </button>
              </div>
            </div>
            <Change change={change} />
            <Verdict id={id} change={change} onJudged={judged} />
          </>
        );
      }}
    </Loaded>
  );
}

const kindOf = (line: string): string =>
  /^(?:diff |@@|\+\+\+ |--- |index )/.test(line) ? "gap" : ({ "+": "added", "-": "removed" }[line[0] ?? ""] ?? "same");

const Change = ({ change: { task, ticket, diff } }: { readonly change: SampledChange }) => (
  <Card title={task.title} aside={<span class="stat-note">{repoName(task.repo)}</span>}>
    <div class="stack">
      {ticket && <Prose text={ticket} />}
      <figure class="code">
        <figcaption>The agent's change</figcaption>
        <Scroller label="The agent's change">
          <pre class="patch">
            {exposeInvisible(diff)
              .split("\n")
              .map((line, index) => (
                <span key={index} class={`patch-${kindOf(line)}`}>{`${line}\n`}</span>
              ))}
          </pre>
        </Scroller>
      </figure>
    </div>
  </Card>
);

function Verdict({ id, change: { runId, own }, onJudged }: { id: string; change: SampledChange; onJudged(): void }) {
  const [typed, type] = useState<{ runId: string; text: string }>();
  const reason = typed?.runId === runId ? typed.text : (own?.reason ?? "");
  const { run, error } = useAction();
  const give = (verdict: Mergeability) =>
    run(async () => {
      await post(`/evaluations/${id}/judgements`, { runId, verdict, reason });
      onJudged();
    });
  return (
    <Card title="Would you merge it?">
      <div class="stack">
        <label class="field">
          Why (optional)
          <input
            value={reason}
            maxLength={2000}
            onInput={(event) => type({ runId, text: event.currentTarget.value })}
          />
        </label>
        <div class="controls">
          {namesOf(MERGEABILITY).map((verdict) => (
            <button
              key={verdict}
              type="button"
              class={own?.verdict === verdict ? "button primary" : "button"}
              aria-pressed={own?.verdict === verdict}
              onClick={() => give(verdict)}
            >
              {MERGEABILITY[verdict]}
            </button>
          ))}
        </div>
        <Failure error={error} />
      </div>
    </Card>
  );
}
