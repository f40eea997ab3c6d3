import { z } from "zod";
import { defineTool, failed, succeeded, type Tool, type ToolAnswer } from "../../agent/tool.js";
import { pathSchema, tidyPath } from "../../agent/tools/paths.js";
import { entriesOf, type JournalEntry, lastEntry } from "../../domain/journal.js";
import { type Finding, SEVERITIES } from "../../domain/review.js";
import type { Candidate } from "../../domain/review-events.js";
import { oneLine } from "../../domain/text.js";
import type { ReviewContext } from "../context.js";
import { prose } from "../report-tool.js";
import { traceExpectation } from "./expectation.js";
import { reproduce } from "./reproduce.js";
import { trySuggestion } from "./suggestion.js";
import { canTest } from "./trial-run.js";

const MOST_TESTS = 4;

const confirmation = z.object({
  title: prose("One line"),
  problem: prose("What is wrong: the input, the result, and the right result"),
  impact: prose("Why it matters"),
  howToCheck: prose("How the author can see it in a minute"),
  severity: z.enum(SEVERITIES),
  expectation: z
    .object({
      source: z.enum(["caller", "document", "ticket"]),
      path: pathSchema.optional().describe("Of the caller or document"),
      quote: z.string().max(1000).describe("A line or sentence, word for word"),
    })
    .optional()
    .describe("What shows that the behaviour you expect is the right one. A test needs it."),
  test: z.object({ path: pathSchema.describe("A new file"), content: z.string().min(1).max(10_000) }).optional(),
  whyNoTest: prose("Why no test can show it", 300).optional(),
  fix: z
    .object({ line: z.int().min(1), endLine: z.int().min(1), replacement: z.string().max(4000) })
    .optional()
    .describe("Whole lines of the candidate's file on head, and their new text with its indentation"),
});

/** The two ways in which a verifier's conversation ends. */
export function verdictTools(
  context: ReviewContext,
  candidate: Candidate,
  entries: () => readonly JournalEntry[],
): Tool[] {
  const traits = { tier: 0, repeatable: true, target: () => candidate.title } as const;
  return [
    defineTool({
      ...traits,
      name: "confirm",
      kind: "test",
      description:
        "Say that the fault is real. The harness checks the quote, runs the test and the fix, and tells you if any does not hold.",
      schema: confirmation,
      run: (input, signal) => confirm(context, candidate, { input, entries: entries() }, signal),
    }),
    defineTool({
      ...traits,
      name: "dismiss",
      kind: "handoff",
      description: "Say that it is no finding.",
      schema: z.object({
        outcome: z.enum(["refuted", "intended"]).describe("refuted: wrong, trivial, or as it was on base"),
        reason: prose("One sentence", 400),
      }),
      run: async ({ outcome, reason }) => drop(candidate, outcome, reason),
    }),
  ];
}

function drop({ fingerprint }: Candidate, outcome: "refuted" | "intended", reason: string): ToolAnswer {
  return { ...succeeded("Dropped."), events: [{ type: "candidate_dropped", candidate: fingerprint, outcome, reason }] };
}

async function confirm(
  context: ReviewContext,
  candidate: Candidate,
  { input, entries }: { input: z.infer<typeof confirmation>; entries: readonly JournalEntry[] },
  signal: AbortSignal,
): Promise<ToolAnswer> {
  const { expectation: cited, test: written, fix, whyNoTest, title, ...wording } = input;
  const tried = entriesOf(entries, "reproduction_failed");
  const refutation = tried.find(({ refutes }) => refutes);
  const mayRun = tried.length < MOST_TESTS && (await canTest(context, candidate.path));
  const file = mayRun && written ? { ...written, path: tidyPath(written.path) } : undefined;
  if (refutation && !file) return drop(candidate, "refuted", refutation.reason);

  const expectation = cited && (await traceExpectation(context, candidate, cited, `${title}\n${input.problem}`));
  if (typeof expectation === "string") return failed(expectation);
  if (file && !expectation) return failed("A test needs an expectation: quote the caller, document or ticket.");
  const proof = lastEntry(context.held.entries, "proof_recorded")?.proof;
  const isTestable = mayRun && candidate.category === "correctness" && proof?.verdict !== "inconclusive";
  if (!file && isTestable && !whyNoTest) return failed("Send a test that shows it, or say in whyNoTest why none can.");

  const result = file && (await reproduce(context, file, signal));
  if (result && result.outcome !== "reproduced") {
    const [refutes, reason] = [result.outcome === "refuted", oneLine(result.why, 300)];
    if (refutes && refutation) return drop(candidate, "refuted", reason);
    const next = refutes
      ? "Dismiss the candidate, unless the test missed the case: you have one more."
      : "Mend the test. If the fault is not the test's, confirm with whyNoTest and no test.";
    const events = [{ type: "reproduction_failed", candidate: candidate.fingerprint, refutes, reason } as const];
    return { ...failed(`${result.why}\n\n${next}`), events };
  }

  const test = result?.test;
  const lines = fix && { ...fix, replacement: fix.replacement.replace(/\r\n?/g, "\n").replace(/\n$/, "") };
  const suggestion = lines && (await trySuggestion(context, { path: candidate.path, fix: lines, test }, signal));
  const finding: Finding = {
    ...candidate,
    ...wording,
    title: oneLine(title, 120),
    advisory: true,
    evidence: test ? "reproduced" : "reasoned",
    expectation,
    test,
    suggestion,
  };
  return {
    ...succeeded("Confirmed."),
    events: [{ type: "candidate_confirmed", candidate: candidate.fingerprint, finding }],
  };
}
