import { keyOf } from "../../domain/digest.js";
import { type JournalEntry, lastEntry } from "../../domain/journal.js";
import { findingIn, findingMarker, type PostedFinding } from "../../domain/posted-finding.js";
import { type Finding, type Recheck, type Review, unfinishedReview } from "../../domain/review.js";
import type { Run } from "../../domain/run.js";
import type { Desk } from "./desk.js";
import { short } from "./markdown.js";
import type { Outline } from "./summary-text.js";

/** Records what an ended run found, once. One that a push has outdated counts for nothing. */
export async function takeIn(desk: Desk, run: Run, entries: readonly JournalEntry[]): Promise<void> {
  const { live, note } = desk;
  const key = `${run.id}:${lastEntry(entries, "run_ended")?.seq}`;
  const { asked } = note.value;
  if (run.status !== "ended" || asked?.head !== live.headCommit || note.value.latest?.key === key) return;

  const { findings, earlier, ...outline } = resultOf(run, entries, live.headCommit);
  const blocking = lastEntry(entries, "review_briefed")?.briefing.blockingCategories ?? [];
  const rechecked = earlier.flatMap(({ finding, ...recheck }) =>
    afterRecheck(desk, { ...recheck, finding: { ...finding, advisory: !blocking.includes(finding.category) } }),
  );
  await desk.save([...rechecked, ...recognised(desk, findings).flatMap((finding) => raised(desk, run, finding))]);
  await desk.memory.spendRemarks(rechecked.filter(({ fate }) => fate === "addressed").map(({ id }) => id));
  const unread = outline.leftOut.flatMap(({ path, reason }) => (reason === "budget" ? path : []));
  await note.update({
    latest: { key, gates: asked.gates, review: carriedOver(outline, note.value.latest?.review) },
    ...(outline.status !== "failed" && { reviewed: { head: live.headCommit, base: live.base, unread } }),
  });
}

/** A run that stopped with no result has failed, whatever it completed before it was taken up again. */
function resultOf(run: Run, entries: readonly JournalEntry[], head: string): Review {
  const review = lastEntry(entries, "review_completed")?.review;
  if (review && (run.finalStatus === "ready_for_review" || review.status === "failed")) return review;
  return unfinishedReview(run.reason, { base: head, head });
}

/** A push that changes only a document does not wipe out what was said of the code. */
function carriedOver(review: Outline, before: Outline | undefined): Outline {
  if (review.status !== "skipped" || !review.since || before?.status !== "reviewed") return review;
  const opening = "The latest push had nothing to review";
  const notes = before.notes.filter((note) => !note.startsWith(opening));
  const note = `${opening}, so this is what was found up to ${short(review.since)}.`;
  return { ...before, base: review.base, head: review.head, since: null, notes: [...notes, note] };
}

const known = (desk: Desk, { fingerprint }: Finding): PostedFinding | undefined =>
  desk.findings.find(({ finding }) => finding.fingerprint === fingerprint);

/**
 * A state folder that never saw a thread cannot tell the model of it, and the model may mark other lines of the same
 * fault. Such a finding takes the thread's fingerprint. One that blocks is never taken for another.
 */
function recognised(desk: Desk, findings: readonly Finding[]): Finding[] {
  const stored = desk.findings.map(({ finding }) => finding);
  const claimed = new Set([...stored, ...findings].map(({ fingerprint }) => fingerprint));
  return findings.map((finding) => {
    const { fingerprint: own, advisory, snippet } = finding;
    if (!advisory || snippet === "" || known(desk, finding) || desk.threadsMarked(findingMarker(own)).length > 0) {
      return finding;
    }
    for (const { path, line = 0, comments } of desk.threads) {
      const { fingerprint, ending } = comments[0]?.author.id === desk.self.id ? findingIn(comments[0].marker) : {};
      const isThere = path === finding.path && line >= finding.line && line <= finding.endLine;
      if (!fingerprint || !isThere || ending === "fixed" || claimed.has(fingerprint)) continue;
      claimed.add(fingerprint);
      return { ...finding, fingerprint };
    }
    return finding;
  });
}

/** People often resolve a thread first, and push its fix after. */
export const awaitsFix = ({ fate, dismissal }: PostedFinding): boolean =>
  fate === "open" || fate === "lapsed" || (fate === "dismissed" && dismissal?.how === "resolving");

function afterRecheck(desk: Desk, { finding, state }: Recheck): PostedFinding[] {
  const posted = known(desk, finding);
  if (!posted || !awaitsFix(posted)) return [];
  if (state === "open") return [{ ...posted, finding }];
  return [{ ...posted, fate: "addressed", dismissal: undefined, fixedIn: desk.live.headCommit, ratedAt: Date.now() }];
}

/** One that is open or dismissed is not raised twice. One that was fixed has come back. */
function raised(desk: Desk, { id: runId, request }: Run, finding: Finding): PostedFinding[] {
  const { place, live } = desk;
  const before = known(desk, finding);
  if (before?.fate === "dismissed") return [];
  if (before && awaitsFix(before)) return [{ ...before, finding }];
  // The forge remembers a dismissal that this state folder never saw.
  const wasDismissed = !before && desk.threadsMarked(findingMarker(finding.fingerprint, "dismissed")).length > 0;
  return [
    {
      id: keyOf(place.name, place.path.toLowerCase(), live.number, finding.fingerprint).slice(0, 12),
      repo: request.repo,
      forge: place,
      pullRequest: { number: live.number, url: live.url },
      runId,
      finding,
      shownIn: wasDismissed ? "thread" : "pending",
      fate: wasDismissed ? "dismissed" : "open",
      liked: false,
      vouched: request.review?.trust === "trusted",
      postedAt: Date.now(),
      ratedAt: wasDismissed ? Date.now() : undefined,
    },
  ];
}
