import type { RunPhase } from "../../src/domain/phase.js";
import type { Verdict } from "../../src/domain/proof.js";
import type { Stage } from "../../src/domain/run.js";
import type { RunSummary } from "../../src/domain/run-story.js";
import type { Mark } from "./parts.js";

export const STAGES: Readonly<Record<Stage, string>> = {
  admit: "Admitting",
  prepare: "Preparing",
  work: "Working",
  prove: "Proving",
  publish: "Publishing",
  follow: "Following",
  find: "Reading",
  verify: "Verifying",
};

const PHASES: Readonly<Record<RunPhase, Mark>> = {
  queued: ["plain", "clock", "Queued"],
  working: ["info", "spinner", "Working"],
  deferred: ["plain", "clock", "Deferred"],
  needs_approval: ["warn", "lock", "Needs approval"],
  needs_answer: ["warn", "question", "Handed back"],
  blocked: ["bad", "alert", "Blocked"],
  draft: ["plain", "pencil", "Draft"],
  ready: ["good", "check", "Ready for review"],
  merged: ["good", "merge", "Merged"],
  stopped: ["plain", "minus", "Cancelled"],
  superseded: ["plain", "minus", "Superseded"],
};

const ENDINGS: Readonly<Record<NonNullable<RunSummary["ending"]>, Mark>> = {
  merged: PHASES.merged,
  reverted: ["bad", "undo", "Reverted"],
  closed: ["plain", "cross", "Closed"],
  unchanged: ["plain", "minus", "Nothing to change"],
  reviewed: ["good", "check", "Reviewed"],
  skipped: ["plain", "minus", "Skipped"],
  failed: ["bad", "alert", "Failed"],
};

export const VERDICTS: Readonly<Record<Verdict, Mark>> = {
  proven: ["good", "shield", "Proven"],
  checked: ["plain", "check", "Checked"],
  flagged: ["warn", "alert", "Flagged"],
  failed: ["bad", "cross", "Failed"],
  inconclusive: ["warn", "question", "Inconclusive"],
};

export function markOf({ interrupted, ending, phase, stage, status }: RunSummary): Mark {
  if (interrupted) return ["warn", "alert", "Interrupted"];
  if (ending && status === "ended") return ENDINGS[ending];
  return phase === "working" ? ["info", "spinner", STAGES[stage]] : PHASES[phase];
}
