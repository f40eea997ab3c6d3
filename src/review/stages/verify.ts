import { entriesOf, type JournalEvent, lastEntry } from "../../domain/journal.js";
import type { Candidate } from "../../domain/review-events.js";
import { plural } from "../../domain/text.js";
import { completeReview, failReview } from "../completion.js";
import type { ReviewContext } from "../context.js";
import { converse, type Stop } from "../conversation.js";
import { decidedCandidates, limitation, unverifiedCandidates } from "../history.js";
import { verifierOpening, verifierPrompt } from "../prompts/verifier.js";
import { canTest } from "../verifying/trial-run.js";
import { verdictTools } from "../verifying/verdict-tools.js";

/** These end one conversation. Any other stop would meet the next one too. */
const OF_ONE_CONVERSATION: readonly Stop["cause"][] = ["stuck", "context", "refused"];

/** One step of the conversation about one candidate. After the last, the review is put together. */
export async function verify(context: ReviewContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { entries } = context.held;
  const unverified = unverifiedCandidates(entries);
  const done = new Set([...decidedCandidates(entries), ...unverified.map(({ candidate }) => candidate)]);
  const all = lastEntry(entries, "candidates_found")?.candidates ?? [];
  const waiting = all.filter(({ fingerprint }) => !done.has(fingerprint));
  const hasEnough = entriesOf(entries, "candidate_confirmed").length >= (await context.settings()).review.findings;
  if (waiting[0] && !hasEnough) {
    for (const next of waiting.slice(1)) context.meanwhile.add(() => verifierOpening(context, next));
    return verifyCandidate(context, waiting[0], signal);
  }

  if (unverified[0]) {
    const reason = `${plural(unverified.length, "suspicion")} could not be verified. ${unverified[0].reason}`;
    return failReview(context, "stuck", reason);
  }
  if (waiting.length > 0) {
    await context.held.append([
      limitation(`The list was full, which left ${plural(waiting.length, "lesser suspicion")} unverified.`),
    ]);
  }
  return completeReview(context, signal);
}

async function verifyCandidate(context: ReviewContext, candidate: Candidate, signal: AbortSignal) {
  const models = await context.models();
  if (!models) return failReview(context, "config", "No model is set to verify what was found. Pass --model.");
  const stop = await converse(
    context,
    {
      purpose: "verify",
      subject: candidate.fingerprint,
      models,
      system: verifierPrompt(await canTest(context, candidate.path)),
      opening: () => verifierOpening(context, candidate),
      conclusions: (entries) => verdictTools(context, candidate, entries),
      readingTurns: 6,
      readingShare: 0.5,
    },
    signal,
  );
  if (!stop) return [];
  if (!OF_ONE_CONVERSATION.includes(stop.cause)) return failReview(context, stop.cause, stop.reason);
  const dropped = { candidate: candidate.fingerprint, outcome: "unverified", reason: stop.reason } as const;
  return [{ type: "candidate_dropped", ...dropped } satisfies JournalEvent];
}
