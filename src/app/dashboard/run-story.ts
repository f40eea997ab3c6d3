import { z } from "zod";
import { resolveSettings } from "../../config/settings-files.js";
import { keyOf } from "../../domain/digest.js";
import { callsIn, entriesOf, type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { Run } from "../../domain/run.js";
import type { PolicyDecision, RunStory } from "../../domain/run-story.js";
import { currentStop } from "../../engine/stops.js";
import { acceptedRisks, mayApprove } from "../../fix/approvals.js";
import { risksIn } from "../runs/run-record.js";
import type { Services } from "../services.js";
import { chosenFiles } from "./chosen-files.js";
import { drainsOf } from "./drains.js";
import { summaryOf } from "./run-summary.js";
import { stepsOf } from "./steps.js";

const planInput = z.object({ summary: z.string(), files: z.array(z.string()) });

export async function storyOf({ store, operator }: Services, run: Run): Promise<RunStory> {
  const listed = await store.facts.get(run.id);
  if (!listed) throw new Error(`Run ${run.id} has no facts.`);
  // The run may have gone on meanwhile, and the page must show one moment of it.
  const entries = (await store.journals.read(run.id)).slice(0, listed.facts.seq);
  const { status } = listed.facts;
  const { ticket, request } = run;
  const { budget, review } = resolveSettings({ operator, location: request.repo });
  const usualUsd = run.kind === "review" ? Math.min(review.usd, budget.usd) : budget.usd;
  const raised = entriesOf(entries, "signal_received").flatMap(
    ({ signal }) => (signal.type === "retry" && signal.budgetUsd) || [],
  );
  const steps = stepsOf(entries, status === "active" && !listed.interrupted);
  const asked = status === "waiting" ? lastEntry(entries, "approval_requested") : undefined;
  const plan = planOf(entries, status === "waiting");
  const url = request.tracked?.url ?? request.review?.pullRequest?.url;
  const published = lastEntry(entries, "pull_request_published")?.pullRequest;
  const { body: _body, descriptionFile: _file, ...pullRequest } = published ?? { title: "", branch: "", base: "" };
  return {
    run: summaryOf(listed),
    ticket: { body: ticket.body, acceptanceCriteria: ticket.acceptanceCriteria, url },
    budget: { usd: raised.at(-1) ?? request.budgetUsd ?? usualUsd, steps: budget.steps, minutes: budget.minutes },
    costEstimated: entriesOf(entries, "model_charged").some(({ charge }) => charge.estimated),
    steps,
    drains: drainsOf(entries, steps),
    files: chosenFiles(entries, plan),
    decisions: decisionsIn(entries),
    approvals: approvalsIn(entries),
    approval: asked && { subject: asked.subject, reason: asked.reason },
    plan,
    handBack: currentStop({ ...run, status }, entries)?.handBack,
    proof: proofIn(entries),
    pullRequest: published && pullRequest,
    outcome: lastEntry(entries, "outcome_recorded")?.outcome,
    review: lastEntry(entries, "review_completed")?.review,
    risks: risksIn(entries),
  };
}

/** A plan that waits for approval is still only a call of the model's. */
function planOf(entries: readonly JournalEntry[], isWaiting: boolean): RunStory["plan"] {
  const isAsked = isWaiting && lastEntry(entries, "policy_decided")?.about === "plan";
  const call = isAsked ? callsIn(entries).findLast(({ name }) => name === "plan") : undefined;
  const proposed = planInput.safeParse(call?.input).data;
  const plan = proposed ?? lastEntry(entries, "plan_set")?.plan;
  return plan && { ...plan, proposed: proposed !== undefined };
}

function proofIn(entries: readonly JournalEntry[]): RunStory["proof"] {
  const recorded = lastEntry(entries, "proof_recorded");
  const filesAfter = (seq?: number): string => keyOf(lastEntry(entries.slice(0, seq), "checkpoint_saved")?.changes);
  return recorded && { ...recorded.proof, outdated: filesAfter(recorded.seq) !== filesAfter() };
}

function decisionsIn(entries: readonly JournalEntry[]): PolicyDecision[] {
  const approvers = new Map(
    acceptedRisks(entries).flatMap(({ key, approvedBy }) => (approvedBy ? [[key, approvedBy]] : [])),
  );
  return entriesOf(entries, "policy_decided").map(({ seq, at, about, decision, concerns }) => ({
    seq,
    at,
    about,
    decision,
    concerns: concerns.map(({ key, rule, decision, message }) => ({
      rule,
      decision,
      message,
      approvedBy: approvers.get(key),
    })),
  }));
}

function approvalsIn(entries: readonly JournalEntry[]): RunStory["approvals"] {
  return entriesOf(entries, "signal_received").flatMap(({ seq, at, signal }) => {
    const request = signal.type === "approve" && lastEntry(entries.slice(0, seq), "approval_requested");
    const wasTaken = request && request.subject === signal.subject && entries[seq]?.type === "stage_entered";
    return wasTaken && mayApprove(request, signal.by) ? { by: signal.by, at, reason: request.reason } : [];
  });
}
