import type { JournalEntry } from "./journal.js";
import { phaseOf, type RunPhase } from "./phase.js";
import { NEW_RUN, progressAfter } from "./progress.js";
import type { Verdict } from "./proof.js";
import type { Review } from "./review.js";
import type { Outcome, Run, RunKind, RunProgress } from "./run.js";
import { activeMsBefore } from "./spend.js";

/** All that lists and the overview need of a run. It follows from the journal, entry by entry. */
export interface RunFacts extends Omit<RunProgress, "reason"> {
  readonly kind: RunKind;
  readonly repo: string;
  /** Equal for the runs of one ticket. */
  readonly ticket: string;
  /** The service follows its pull request on a forge, so a merge would be known. */
  readonly followed: boolean;
  readonly createdAt: number;
  /** Of the last entry. */
  readonly seq: number;
  readonly at: number;
  readonly activeMs: number;
  readonly inputTokens: number;
  readonly cachedTokens: number;
  /** How often a proof, a policy, CI or a retry sent the work back. */
  readonly retries: number;
  /** How often a person asked for changes to what was published. */
  readonly revisions: number;
  readonly sandboxFailed: boolean;
  /** The cause of the last hand-back, even if a person has answered it. */
  readonly handedBack?: string;
  /** The cause of a block that was never lifted. */
  readonly blockedBy?: string;
  /** A campaign's run that found nothing to change. */
  readonly needless?: boolean;
  readonly verdict?: Verdict;
  readonly published?: { readonly draft: boolean };
  readonly outcome?: Pick<Outcome, "state" | "at" | "reviewMs"> & { readonly reverted: boolean };
  readonly review?: { readonly status: Review["status"]; readonly findings: number };
}

const SANDBOX_CAUSES = ["sandbox", "workspace"];

export function factsOfNewRun(
  { kind, request, createdAt }: Pick<Run, "kind" | "request" | "createdAt">,
  ticket: string,
) {
  const facts: RunFacts = {
    ...NEW_RUN,
    kind,
    repo: request.repo,
    ticket,
    followed: Boolean(request.served && request.forge),
    createdAt,
    seq: 0,
    at: createdAt,
    activeMs: 0,
    inputTokens: 0,
    cachedTokens: 0,
    retries: 0,
    revisions: 0,
    sandboxFailed: false,
  };
  return facts;
}

export function factsAfter(before: RunFacts, entry: JournalEntry): RunFacts {
  const { reason: _reason, ...progress } = progressAfter(before, [entry]);
  const activeMs = before.activeMs + activeMsBefore(entry, before.seq === 0 ? undefined : before.at);
  return { ...before, ...progress, ...changeBy(entry, before), seq: entry.seq, at: entry.at, activeMs };
}

export const phaseIn = (facts: RunFacts): RunPhase => phaseOf(facts, facts.published, facts.outcome);

function changeBy(entry: JournalEntry, facts: RunFacts): Partial<RunFacts> {
  const retried = { retries: facts.retries + 1 };
  const revised = { revisions: facts.revisions + 1 };
  switch (entry.type) {
    case "model_charged": {
      const { inputTokens, cacheReadTokens } = entry.charge.usage;
      return { inputTokens: facts.inputTokens + inputTokens, cachedTokens: facts.cachedTokens + cacheReadTokens };
    }
    case "stage_entered": {
      const isSentBack = facts.status === "active" && facts.stage === "prove" && entry.stage === "work";
      return { blockedBy: undefined, ...(isSentBack && retried) };
    }
    case "signal_received":
      if (entry.signal.type === "retry") return facts.blockedBy || facts.finalStatus === "needs_human" ? retried : {};
      return entry.signal.type === "revise" && facts.published && !facts.outcome ? revised : {};
    case "round_started":
      if (entry.round.cause === "review") return revised;
      return entry.round.cause === "ci" ? retried : {};
    case "change_found_needless":
      return { needless: true };
    case "proof_recorded":
      return { verdict: entry.proof.verdict };
    case "pull_request_published":
      return { published: { draft: entry.pullRequest.draft ?? false } };
    case "outcome_recorded": {
      const { state, at, reviewMs, reverted } = entry.outcome;
      return { outcome: { state, at, reviewMs, reverted: reverted !== undefined } };
    }
    case "review_completed":
      return { review: { status: entry.review.status, findings: entry.review.findings.length } };
    case "run_ended":
    case "run_following": {
      const cause = entry.handBack?.cause;
      if (cause === undefined) return {};
      if (entry.finalStatus !== "blocked") return { handedBack: cause };
      return { blockedBy: cause, sandboxFailed: facts.sandboxFailed || SANDBOX_CAUSES.includes(cause) };
    }
    default:
      return {};
  }
}
