import { keyOf } from "../../domain/digest.js";
import { SUMMARY_MARKER } from "../../domain/posted-finding.js";
import type { Desk } from "./desk.js";
import { gateOf } from "./gate.js";
import { type Outline, summaryText } from "./summary-text.js";
import { type DiffReader, endThreads, openThreads } from "./threads.js";

/** Makes the forge show what the store holds. It writes nothing where the two agree. */
export async function show(desk: Desk, readDiff: DiffReader): Promise<void> {
  const { forge, live, note } = desk;
  const review = note.value.latest?.review;
  if (!review) return;
  await openThreads(desk, readDiff);
  const gate = gateOf(desk);
  await showSummary(desk, review, gate?.description);
  const statusKey = keyOf(review.head, gate);
  if (gate && review.head === live.headCommit && statusKey !== note.value.statusKey) {
    // From here until the answer, nobody knows what the status says.
    await note.update({ statusKey: undefined });
    await forge.setReviewStatus(live, gate);
    await note.update({ statusKey });
  }
  // Last, since a token may lack the right to resolve.
  await endThreads(desk);
}

async function showSummary(desk: Desk, review: Outline, gate?: string): Promise<void> {
  const { forge, live, self, comments, findings } = desk;
  const body = summaryText(review, findings, gate);
  // A forge alters a text as it stores it, so the marker tells which text that was.
  const marker = `${SUMMARY_MARKER}:${keyOf(body).slice(0, 12)}`;
  const found = comments.find((each) => each.author.id === self.id && each.marker?.startsWith(`${SUMMARY_MARKER}:`));
  const discussion = forge.discussion(live.number);
  if (found && found.marker !== marker) await discussion.edit(found.id, body, marker);
  // A change with nothing to review gets no comment just to say so.
  if (!found && (review.status !== "skipped" || findings.length > 0)) await discussion.create(body, marker);
}
