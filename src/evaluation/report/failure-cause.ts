import type { FixAttempt } from "../../domain/evaluation.js";
import type { FailureCause } from "../../domain/evaluation-words.js";
import { oneLine, plural } from "../../domain/text.js";
import type { Conduct } from "./conduct.js";
import type { Measures } from "./diff-measures.js";

/** A change is oversized past both of these, beside the person's. */
const OVERSIZED = { times: 3, moreLines: 20 };
const ENVIRONMENT = new Set(["environment", "no_tests", "sandbox", "workspace"]);
const TOO_MUCH = new Set(["policy", "scope"]);

export interface Failure {
  readonly cause: FailureCause;
  readonly why: string;
}

interface Evidence {
  readonly agent: Measures;
  readonly person: Measures;
  /** Absent once retention has removed the journal. */
  readonly conduct?: Conduct;
}

/** The first cause that fits, in the order in which a run can go wrong. Misreading is what is left. */
export function failureOf(attempt: FixAttempt, { agent, person, conduct }: Evidence): Failure {
  const { finalStatus, cause = "", hiddenTests } = attempt;
  const reason = oneLine(attempt.reason, 300);
  const stopped = finalStatus !== "ready_for_review";
  const { changedLines: ours = 0 } = agent;
  const { changedLines: theirs = 0 } = person;

  if (finalStatus === "blocked" || ENVIRONMENT.has(cause)) return { cause: "environment", why: reason };
  if (TOO_MUCH.has(cause)) return { cause: "over_edit", why: reason };
  if (attempt.agent.files.length === 0 || (stopped && ours === 0)) return { cause: "gave_up", why: reason };
  if (hiddenTests.outcome === "passed") {
    const why = `The change passes the hidden tests, but was not delivered. ${reason}`;
    return { cause: cause === "approval" ? "over_edit" : "gave_up", why };
  }
  if (hiddenTests.outcome === "not_run" && !stopped) {
    return { cause: "environment", why: oneLine(`The hidden tests gave no result. ${hiddenTests.detail ?? ""}`, 300) };
  }
  if (agent.fileRecall === 0)
    return { cause: "localisation", why: "It changed none of the files of the person's fix." };
  if (hiddenTests.broken.length > 0 && hiddenTests.stillFailing.length === 0) {
    return { cause: "over_edit", why: `It fixed the ticket, and broke ${plural(hiddenTests.broken.length, "test")}.` };
  }
  if (ours > OVERSIZED.times * theirs && ours > theirs + OVERSIZED.moreLines) {
    return { cause: "over_edit", why: `It changed ${ours} lines, where the person changed ${theirs}.` };
  }
  if (conduct?.testedItsLastEdit === false) return { cause: "no_test_run", why: "It ran no test after its last edit." };
  if (stopped) return { cause: "gave_up", why: reason };
  const failing = oneLine(hiddenTests.stillFailing.join(", "), 200);
  return { cause: "misread", why: `Its change fails the hidden tests: ${failing}` };
}
