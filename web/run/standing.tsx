import type { RunStory } from "../../src/domain/run-story.js";
import { causeName, withoutPreamble } from "../core/causes.js";
import { Icon } from "../ui/icon.js";
import { markOf } from "../ui/marks.js";
import { Bullets, Prose } from "../ui/parts.js";
import { Steering } from "./steering.js";

interface Props {
  readonly story: RunStory & { readonly maySteer: boolean };
  readonly announcement?: string;
  onSteered(): void;
}

function wordsFor({ run, approval, plan, handBack, steps, review }: RunStory, announcement?: string): [string, string] {
  const label = markOf(run)[2];
  if (run.interrupted) return [label, "Its process ended before the work did. It can go on from where it stood."];
  if (approval)
    return [plan?.proposed ? "The plan needs approval" : "This needs approval", withoutPreamble(approval.reason)];
  if (handBack)
    return [
      `${label}: ${causeName(handBack.cause).replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())}`,
      run.reason ?? "",
    ];
  if (run.status !== "active") return [label, review?.summary ?? run.reason ?? ""];
  const last = steps.at(-1);
  const step =
    last?.kind === "model" && last.result === "running"
      ? `Waiting for ${last.title}`
      : last && `${last.title} ${last.detail}`;
  return [label, announcement ?? step ?? "Waiting for its turn"];
}

/** Where the run stands now, and what a person can do about it. */
export function Standing({ story, announcement, onSteered }: Props) {
  const { run, handBack, pullRequest, approvals, maySteer } = story;
  const [tone, icon] = markOf(run);
  const [title, text] = wordsFor(story, announcement);
  const approvers = [...new Set(approvals.map(({ by }) => by))];
  return (
    <section class={`card standing tone-${tone}`} aria-label="Where the run stands">
      <span class="seal">
        <Icon name={icon} />
      </span>
      <div class="standing-words">
        <h2 aria-live="polite">{title}</h2>
        <Prose text={text} />
        <Bullets title="Questions for you" items={handBack?.questions ?? []} />
        {handBack && handBack.tried.length > 0 && (
          <details>
            <summary>What it tried</summary>
            <Bullets items={handBack.tried} />
          </details>
        )}
        {(pullRequest || approvers.length > 0) && (
          <ul class="facts">
            {pullRequest && (
              <li>
                Branch <code>{pullRequest.branch}</code>
              </li>
            )}
            {approvers.length > 0 && <li>Approved by {approvers.join(", ")}</li>}
          </ul>
        )}
      </div>
      {maySteer && (
        <Steering
          key={`${run.phase} ${run.interrupted} ${story.approval?.subject} ${run.finalStatus && run.updatedAt}`}
          story={story}
          onSteered={onSteered}
        />
      )}
    </section>
  );
}
