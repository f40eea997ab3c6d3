import { sentence } from "./format.js";

const CAUSES = new Map(
  Object.entries({
    budget: "Ran out of budget",
    check_broken: "The campaign's check could not run",
    check_failed: "The campaign's check fails",
    ci: "CI kept failing",
    closed: "Closed without merging",
    codemod_failed: "The codemod failed",
    conflict: "Merge conflict",
    context: "Too much context",
    environment: "Could not install or test",
    flaky: "Still flaky",
    forbidden_paths: "Needs protected files",
    handed_back: "The agent asked for help",
    inconclusive: "Inconclusive proof",
    kind: "Kind of ticket not taken",
    low_confidence: "Unsure of its plan",
    no_tests: "No tests to run",
    not_reproduced: "Could not reproduce",
    policy: "Stopped by policy",
    proof_failed: "The proof failed",
    rate_limited: "Provider's rate limit",
    sandbox: "Sandbox failure",
    scope: "Plan too large",
    stuck: "The agent got stuck",
    too_large: "Ticket too large",
    unavailable: "Provider unavailable",
    unproven: "No test proves it",
    vague: "Ticket too vague",
  }),
);

export const causeName = (cause: string): string => CAUSES.get(cause) ?? sentence(cause);

/** A request for approval, where a heading or a badge already says that it is one. */
export function withoutPreamble(reason: string): string {
  const risks = reason.replace(/^This needs approval:\n/, "");
  return risks.includes("\n- ") ? risks : risks.replace(/^- /, "");
}
