import type { FindingRecord } from "../../src/domain/posted-finding.js";
import type { RunStory } from "../../src/domain/run-story.js";
import { useApi } from "../core/use-api.js";
import { Bullets, Card } from "../ui/parts.js";
import { Empty } from "../ui/states.js";
import { FindingCard } from "./finding-card.js";

const NONE = {
  reviewed: "No findings",
  skipped: "This change was skipped",
  failed: "The review failed, so it says nothing of the change",
};

export function ReviewTab({ story: { run, review } }: { readonly story: RunStory }) {
  const posted = useApi<{ findings: FindingRecord[] }>(`/findings?runId=${run.runId}&limit=100`, 5000).data?.findings;
  const lists = review && {
    Risks: review.risks,
    "Earlier findings": review.earlier.map(({ finding, state, reason }) => `${finding.title} (${state}): ${reason}`),
    "How it could be split": review.split.map(({ title, paths }) => `${title}: ${paths.join(", ")}`),
    "Left out": review.leftOut.map(({ path, reason }) => `\`${path}\` (${reason})`),
    "Not done": review.notes,
  };
  const notes = Object.entries(lists ?? {}).filter(([, items]) => items.length > 0);
  return (
    <>
      {!review?.findings.length && (
        <Card>
          <Empty icon="reviews" title={review ? NONE[review.status] : "The review has not finished"} />
        </Card>
      )}
      {review?.findings.map((finding) => (
        <FindingCard
          key={finding.fingerprint}
          finding={finding}
          posted={posted?.find((each) => each.finding.fingerprint === finding.fingerprint)}
          open
        />
      ))}
      {notes.length > 0 && (
        <Card title="Notes">
          <div class="stack">
            {notes.map(([title, items]) => (
              <Bullets key={title} title={title} items={items} />
            ))}
          </div>
        </Card>
      )}
    </>
  );
}
