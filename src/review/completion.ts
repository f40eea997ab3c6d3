import { entriesOf, type JournalEvent, lastEntry } from "../domain/journal.js";
import type { Review } from "../domain/review.js";
import { plural } from "../domain/text.js";
import type { ReviewContext } from "./context.js";
import { topFindings } from "./findings/rank.js";
import { briefingOf, enter, rechecksOf, scopeOf } from "./history.js";
import { summarise } from "./summary.js";

const MOST_RISKS = 12;

/** Whether the whole change is only documentation, lockfiles, or generated or binary files. */
export async function hasNothingToReview(context: ReviewContext): Promise<boolean> {
  const { leftOut } = scopeOf(context.held.entries);
  return leftOut.filter(({ reason }) => reason !== "budget").length === (await context.change()).files.length;
}

export async function completeReview(context: ReviewContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const draft = reviewSoFar(context, (await context.settings()).review.findings);
  const skipped = await whySkipped(context, draft);
  const review: Review = skipped
    ? { ...draft, status: "skipped", summary: skipped }
    : await summarise(context, draft, signal);
  // What no model could be paid to read is read by the next review that has one.
  const { entries } = context.held;
  const unread = briefingOf(entries).spentUsd === undefined ? [] : scopeOf(entries).paths;
  const leftOut = [...review.leftOut, ...unread.map((path) => ({ path, reason: "budget" }) as const)];
  return [{ type: "review_completed", review: { ...review, leftOut, risks: capped(review.risks) } }, enter("publish")];
}

/** What was found before the failure is kept, but the review is never taken for a clean one. */
export async function failReview(context: ReviewContext, cause: string, reason: string): Promise<JournalEvent[]> {
  // The settings may be what failed.
  const most = await context.settings().then(
    ({ review }) => review.findings,
    () => 0,
  );
  const draft = reviewSoFar(context, most);
  const review: Review = {
    ...draft,
    status: "failed",
    summary: `The review did not finish. ${reason}`,
    risks: capped(draft.risks),
  };
  return [{ type: "review_completed", review, failure: cause }, enter("publish")];
}

async function whySkipped(context: ReviewContext, { leftOut, findings, earlier }: Review): Promise<string | undefined> {
  if (findings.length > 0) return undefined;
  if (await hasNothingToReview(context)) {
    const names = {
      documentation: "documentation",
      lockfile: "lockfiles",
      generated: "generated files",
      binary: "binary files",
    };
    const kinds = Object.entries(names).flatMap(([kind, name]) =>
      leftOut.some(({ reason }) => reason === kind) ? name : [],
    );
    return kinds.length > 0 ? `Only ${new Intl.ListFormat("en").format(kinds)} changed.` : "Nothing changed.";
  }
  const hasNews = scopeOf(context.held.entries).paths.length > 0 || earlier.some(({ state }) => state === "fixed");
  return hasNews ? undefined : "No code has changed since the last review.";
}

function reviewSoFar({ held: { entries }, request }: ReviewContext, most: number): Review {
  const { open, suppressed, quietCategories, blockingCategories } = briefingOf(entries);
  const checks = lastEntry(entries, "checks_finished");
  const scope = lastEntry(entries, "review_scoped");
  const proof = lastEntry(entries, "proof_recorded")?.proof;
  const known = new Set([...open, ...suppressed].map(({ fingerprint }) => fingerprint));
  const unreported = (checks?.findings ?? []).filter(
    ({ fingerprint, category }) =>
      !known.has(fingerprint) && (blockingCategories.includes(category) || !quietCategories.includes(category)),
  );
  const all = [...unreported, ...entriesOf(entries, "candidate_confirmed").map(({ finding }) => finding)].map(
    (finding) => ({
      ...finding,
      advisory: !blockingCategories.includes(finding.category),
    }),
  );
  const findings = topFindings(all, most);
  const notes = entriesOf(entries, "review_limited").map(({ note }) => note);
  if (all.length > findings.length)
    notes.push(`The list leaves out ${plural(all.length - findings.length, "lesser finding")}.`);

  const rechecks = rechecksOf(entries);
  const unchecked = open.filter(({ fingerprint }) =>
    rechecks.every(({ finding }) => finding.fingerprint !== fingerprint),
  );
  return {
    status: "reviewed",
    summary: lastEntry(entries, "candidates_found")?.overview ?? "",
    findings,
    earlier: [
      ...rechecks,
      ...unchecked.map((finding) => ({ finding, state: "open", reason: "It was not checked again." }) as const),
    ],
    risks: checks?.risks ?? [],
    proof: proof ? { verdict: proof.verdict, reason: proof.reason } : null,
    split: [],
    leftOut: scope?.leftOut ?? [],
    notes: [...new Set(notes)],
    base: lastEntry(entries, "base_pinned")?.workspace.baseCommit ?? "",
    head: request.headCommit,
    since: scope?.since ?? null,
  };
}

const capped = (risks: readonly string[]): readonly string[] =>
  risks.length > MOST_RISKS ? [...risks.slice(0, MOST_RISKS), `And ${risks.length - MOST_RISKS} more.`] : risks;
