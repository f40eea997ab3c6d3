import { sentence } from "./format.js";

const CAUSES = new Map(
  Object.entries({
    budget: "Ran out of budget",
    ci: "CI kept failing",
    conflict: "Merge conflict",
    context: "Too much context",
    environment: "Could not install or test",
    forbidden_paths: "Needs protected files",
    handed_back: "The agent asked for help",
    inconclusive: "Inconclusive proof",
    low_confidence: "Unsure of its plan",
    not_reproduced: "Could not reproduce",
    policy: "Stopped by policy",
    proof_failed: "The proof kept failing",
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
