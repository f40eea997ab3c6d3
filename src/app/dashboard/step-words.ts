import type { Round } from "../../domain/follow-events.js";
import type { JournalEntry } from "../../domain/journal.js";
import type { Verdict } from "../../domain/proof.js";
import type { FinalStatus, Signal } from "../../domain/run.js";
import type { Step } from "../../domain/run-story.js";
import { plural } from "../../domain/text.js";

export type StepWords = Pick<Step, "kind" | "title" | "detail" | "result" | "activity">;

const step = (kind: Step["kind"], title: string, detail = "", result: Step["result"] = "success"): StepWords => ({
  kind,
  title,
  detail,
  result,
});

const PROOF_RESULTS: Readonly<Record<Verdict, Step["result"]>> = {
  proven: "success",
  checked: "success",
  flagged: "blocked",
  failed: "failed",
  inconclusive: "failed",
};
const POLICY = { allow: ["allows", "success"], ask: ["asks about", "blocked"], deny: ["denies", "failed"] } as const;
const SIGNALS: Readonly<Record<Signal["type"], string>> = {
  approve: "Approved",
  cancel: "Cancelled",
  retry: "Retried",
  revise: "Answered",
};
const ROUNDS: Readonly<Record<Round["cause"], string>> = {
  ci: "Repairing CI",
  undo: "Undoing a repair",
  review: "Addressing a review",
  conflict: "Resolving a conflict",
};
const ENDINGS: Readonly<Record<FinalStatus, readonly [string, Step["result"]]>> = {
  ready_for_review: ["Finished", "success"],
  needs_human: ["Handed back", "blocked"],
  blocked: ["Blocked", "failed"],
  abandoned: ["Stopped", "skipped"],
};

/** The step that an entry completes, if it completes one. */
export function wordsOf(entry: JournalEntry): StepWords | undefined {
  switch (entry.type) {
    case "model_replied":
      return step(
        "model",
        entry.model,
        entry.message.text || `→ ${entry.message.calls.map(({ name }) => name).join(", ")}`,
      );
    case "attempt_started":
      return step("harness", `Attempt ${entry.attempt}`, entry.reason);
    case "attempt_restored":
      return step("harness", `Went back to attempt ${entry.attempt}`, "No later one was proven.");
    case "batch_closed":
      return entry.problem === undefined
        ? undefined
        : step("model", "The batch gave no answer", entry.problem, "failed");
    case "model_failed":
      return step("model", `Model: ${entry.failure}`, entry.reason, "failed");
    case "tool_finished":
      return {
        ...step("tool", entry.name, entry.activity.target, entry.activity.result),
        activity: entry.activity.kind,
      };
    case "base_pinned":
      return step(
        "harness",
        "Pinned the base",
        `${entry.workspace.baseRef} at ${entry.workspace.baseCommit.slice(0, 12)}`,
      );
    case "modules_checked": {
      const detail = entry.modules
        .map(({ folder, toolchain, detail }) => `${toolchain} in ${folder}: ${detail}`)
        .join("\n");
      const isBlocked = entry.modules.some(({ status }) => status === "blocked");
      return step("harness", "Prepared the sandbox", detail, isBlocked ? "failed" : "success");
    }
    case "working_set_chosen":
      return step("harness", "Chose where to look", entry.workingSet.files.map(({ path }) => path).join("\n"));
    case "ticket_reproduced":
      return step("harness", "Reproduced the failure", entry.evidence);
    case "check_ran":
      return step("harness", "Ran the campaign's check", entry.output, entry.passed ? "success" : "failed");
    case "codemod_ran": {
      const title = `Ran the codemod, which changed ${plural(entry.paths.length, "file")}`;
      return step("harness", title, entry.output, entry.passed ? "success" : "failed");
    }
    case "tests_rerun": {
      const lines = entry.tests.map(({ id, passes, failures }) => `${id}: ${passes} passed, ${failures} failed`);
      return step("proof", `Ran the tests ${entry.runs} times`, lines.join("\n"));
    }
    case "warning_raised":
    case "egress_refused":
      return step(
        "policy",
        entry.type === "egress_refused" ? "Refused network access" : "Warning",
        entry.text,
        "blocked",
      );
    case "change_committed":
      return step("harness", "Committed", entry.title);
    case "proof_recorded":
      return step("proof", `Proof: ${entry.proof.verdict}`, entry.proof.reason, PROOF_RESULTS[entry.proof.verdict]);
    case "policy_decided": {
      const [verb, result] = POLICY[entry.decision];
      const about = /^[0-9a-f]{40,}$/.test(entry.about) ? "the change" : entry.about;
      return step("policy", `Policy ${verb} ${about}`, entry.concerns.map(({ message }) => message).join("\n"), result);
    }
    case "approval_requested":
      return step("person", "Asked for approval", entry.reason, "blocked");
    case "signal_received":
      return step(
        "person",
        `${SIGNALS[entry.signal.type]} by ${entry.signal.by}`,
        "text" in entry.signal ? entry.signal.text : "",
      );
    case "pull_request_published":
      return step("harness", "Published", `${entry.pullRequest.title} (${entry.pullRequest.branch})`);
    case "ci_observed": {
      if (entry.state !== "passed" && entry.state !== "failed") return undefined;
      const detail = entry.jobs.map(({ name, state }) => `${name}: ${state}`).join("\n");
      return step("harness", `CI ${entry.state}`, detail, entry.state === "passed" ? "success" : "failed");
    }
    case "round_started":
      return step("harness", ROUNDS[entry.round.cause]);
    case "run_deferred":
      return step("harness", "Waiting for another run", entry.reason, "skipped");
    case "run_following":
    case "run_ended":
      return step("harness", ENDINGS[entry.finalStatus][0], entry.reason, ENDINGS[entry.finalStatus][1]);
    case "candidates_found":
      return step("harness", `Found ${plural(entry.candidates.length, "candidate")}`, entry.overview);
    case "candidate_confirmed":
      return step("proof", `Confirmed (${entry.finding.evidence})`, entry.finding.title);
    case "candidate_dropped":
      return step("proof", `Dropped (${entry.outcome})`, entry.reason, "skipped");
    case "review_limited":
      return step("harness", "Left out", entry.note, "skipped");
    default:
      return undefined;
  }
}

/** What an active run is in the middle of, if its last entry says. */
export function wordsUnderWay(last: JournalEntry): StepWords | undefined {
  if (last.type === "model_requested") return step("model", last.model, "", "running");
  if (last.type === "batch_submitted") return step("model", "Waiting for a batch", last.id, "running");
  return last.type === "tool_started" ? step("tool", last.name, JSON.stringify(last.input), "running") : undefined;
}
