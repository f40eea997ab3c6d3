import { z } from "zod";
import { defineTool, failed, succeeded, type Tool } from "../agent/tool.js";
import { pathSchema, tidyPath } from "../agent/tools/paths.js";
import type { JournalEvent } from "../domain/journal.js";
import { JUDGED_CATEGORIES, type Recheck, SEVERITIES } from "../domain/review.js";
import type { Candidate } from "../domain/review-events.js";
import { clipMiddle, oneLine, plural } from "../domain/text.js";
import type { ReviewContext } from "./context.js";
import { overlaps, undecided, withoutRepeats } from "./findings/earlier.js";
import { linesOf, placeAt } from "./findings/place.js";
import { severityRank } from "./findings/rank.js";
import { rechecksOf } from "./history.js";

export const MOST_CANDIDATES = 8;

/** A model's wording, which is cut rather than refused for its length. */
export const prose = (description: string, length = 1200) =>
  z
    .string()
    .trim()
    .min(1)
    .overwrite((text) => clipMiddle(text, length))
    .describe(description);

const candidateSchema = z.object({
  path: pathSchema.describe("A changed file"),
  line: z.int().min(1).describe("The changed line that causes it, as numbered in the diff"),
  endLine: z.int().min(1).optional(),
  category: z.enum(JUDGED_CATEGORIES),
  severity: z.enum(SEVERITIES),
  title: prose("One line"),
  problem: prose("The input or state, what the code then does, and what it should do"),
  impact: prose("Who is harmed, and how"),
});

const schema = z.object({
  overview: prose("What the change does, in two or three plain sentences for its reviewers"),
  candidates: z.array(candidateSchema).describe("Empty if you suspect nothing"),
  fixed: z
    .array(z.object({ id: z.string(), reason: prose("One sentence", 300) }))
    .optional()
    .describe("The earlier findings that are now fixed"),
});

export const reportTool = (context: ReviewContext): Tool =>
  defineTool({
    name: "report_candidates",
    description: "End your review. Each candidate goes to a separate verifier, who can run tests.",
    tier: 0,
    kind: "handoff",
    repeatable: true,
    schema,
    target: ({ candidates }) => plural(candidates.length, "candidate"),
    async run({ overview, candidates: given, fixed = [] }) {
      const placed = await Promise.all(given.map((candidate) => place(context, candidate)));
      const problems = placed.filter((item) => typeof item === "string");
      if (problems.length > 0) return failed(`${problems.join("\n")}\nCorrect that and send the whole report again.`);

      const suspected = distinct(placed.filter((item) => typeof item !== "string"));
      const rechecks = rechecksOf(context.held.entries);
      const mended = undecided(rechecks).flatMap((finding): Recheck[] => {
        const reason = fixed.find(({ id }) => id === finding.fingerprint)?.reason;
        const isRaisedAgain = suspected.some(({ fingerprint }) => fingerprint === finding.fingerprint);
        return reason && !isRaisedAgain ? [{ finding, state: "fixed", reason }] : [];
      });
      // A fix may bring a fault of its own, on the same lines.
      const open = rechecks.flatMap(({ state, finding }) =>
        state === "open" && mended.every((other) => other.finding !== finding) ? finding : [],
      );
      const candidates = (await withoutRepeats(context, suspected, open)).slice(0, MOST_CANDIDATES);
      const events = mended.map((recheck): JournalEvent => ({ type: "finding_rechecked", recheck }));
      return { ...succeeded("Received."), events: [...events, { type: "candidates_found", overview, candidates }] };
    },
  });

/** The candidate on its code, or why it cannot stand there. */
async function place(context: ReviewContext, given: z.infer<typeof candidateSchema>): Promise<Candidate | string> {
  const { head, files } = await context.change();
  const { line, endLine = line, title, ...rest } = given;
  const path = tidyPath(given.path);
  if (!files.some((file) => file.path === path)) {
    return `${path} is not among the changed files. Put the candidate on the changed line that causes it.`;
  }
  const lines = await linesOf(head, path);
  if (lines.length > 0 && line > lines.length + 1) return `${path} has only ${plural(lines.length, "line")}.`;
  return { ...rest, title: oneLine(title, 120), howToCheck: "", ...placeAt(path, lines, { line, endLine }) };
}

/** The gravest first. Of those that say the same of the same lines, one is enough. */
function distinct(candidates: readonly Candidate[]): Candidate[] {
  const kept: Candidate[] = [];
  for (const candidate of candidates.toSorted((first, second) => severityRank(first) - severityRank(second))) {
    const isSame = (other: Candidate) =>
      other.fingerprint === candidate.fingerprint ||
      (other.path === candidate.path && other.category === candidate.category && overlaps(other, candidate));
    if (!kept.some(isSame)) kept.push(candidate);
  }
  return kept;
}
