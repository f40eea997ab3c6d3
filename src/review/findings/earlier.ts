import type { Finding, Recheck } from "../../domain/review.js";
import type { Candidate } from "../../domain/review-events.js";
import type { TestCase } from "../../domain/test-run.js";
import type { Span } from "../change/file-diff.js";
import type { ReviewContext } from "../context.js";
import { briefingOf, scopeOf } from "../history.js";
import { runOnHead } from "../verifying/trial-run.js";
import { linesOf, relocated, spansOf } from "./place.js";

/** A model may put the same fault on the line that causes it one time, and on the next line another. */
const NEIGHBOURING_LINES = 2;

/** Gives a file's path on head, through the renames since the last review and in the change as a whole. */
async function renamesOf(context: ReviewContext): Promise<(path: string) => string> {
  const { since, head } = scopeOf(context.held.entries);
  const recent = since ? await (await context.repository()).diffEntries(since, head) : [];
  const entries = [...(await context.change()).files, ...recent];
  const renamed = new Map(entries.flatMap(({ oldPath, path }) => (oldPath ? [[oldPath, path]] : [])));
  return (path) => renamed.get(path) ?? path;
}

export const overlaps = (first: Span, second: Span, slack = 0): boolean =>
  first.line <= second.endLine + slack && second.line <= first.endLine + slack;

/** The candidates that were neither dismissed before nor are open already, and whose category is not quiet. */
export async function withoutRepeats(
  context: ReviewContext,
  candidates: readonly Candidate[],
  open: readonly Finding[],
): Promise<Candidate[]> {
  const { entries } = context.held;
  const { suppressed, quietCategories } = briefingOf(entries);
  const { head } = await context.change();
  const pathNow = await renamesOf(context);
  const known = new Set([...open, ...suppressed].map(({ fingerprint }) => fingerprint));

  const taken: (Span & Pick<Finding, "path" | "category">)[] = open.filter(({ snippet }) => snippet !== "");
  for (const { path: oldPath, snippet, category } of suppressed) {
    const path = pathNow(oldPath);
    if (!candidates.some((candidate) => candidate.path === path)) continue;
    const [span, another] = spansOf(snippet, await linesOf(head, path));
    // Of code that stands several times, only the fingerprint tells which was meant.
    if (span && !another) taken.push({ ...span, path, category });
  }
  const isTaken = (candidate: Candidate) =>
    taken.some(
      (place) =>
        place.path === candidate.path &&
        overlaps(place, candidate, place.category === candidate.category ? NEIGHBOURING_LINES : 0),
    );
  return candidates.filter(
    (candidate) =>
      !quietCategories.includes(candidate.category) && !known.has(candidate.fingerprint) && !isTaken(candidate),
  );
}

/** The files of the tests that open findings are about. Unless they run again, a finding would pass for fixed. */
export async function brokenTestFiles(context: ReviewContext): Promise<string[]> {
  const tests = briefingOf(context.held.entries).open.flatMap(({ brokenTests = [] }) => brokenTests);
  const { files } = await context.codebase();
  return [...new Set(tests.flatMap(({ file }) => file ?? []))].filter((path) => files.file(path));
}

/** A fix moves with the finding's code. Of any other line, nothing says that it is still what the fix was written for. */
function movedSuggestion({ suggestion, line, endLine }: Finding, now: Span | undefined): Finding["suggestion"] {
  if (!suggestion || !now || suggestion.line < line || suggestion.endLine > endLine) return undefined;
  return { ...suggestion, line: suggestion.line + now.line - line, endLine: suggestion.endLine + now.line - line };
}

interface Checked {
  readonly findings: readonly Finding[];
  readonly broken: readonly TestCase[];
  /** The deterministic categories whose checks ran to a conclusion. */
  readonly concluded: readonly Finding["category"][];
}

/** Decides by checks and tests whether an earlier finding is fixed. One that they cannot decide stays open. */
export async function recheck(
  context: ReviewContext,
  earlier: Finding,
  checked: Checked,
  signal: AbortSignal,
): Promise<Recheck> {
  const { head, files } = await context.change();
  const path = (await renamesOf(context))(earlier.path);
  const lines = await linesOf(head, path);
  const line = Math.max(1, Math.min(earlier.line, lines.length));
  const span = relocated(earlier, lines);
  const finding = {
    ...earlier,
    path,
    ...(span ?? { line, endLine: line }),
    suggestion: movedSuggestion(earlier, span),
  };
  const outcome = (isFixed: boolean, reason: string): Recheck => ({
    finding,
    state: isFixed ? "fixed" : "open",
    reason,
  });

  if (earlier.evidence === "deterministic") {
    const failing = new Set(checked.broken.map(({ id }) => id));
    const stillFails = earlier.brokenTests?.some(({ id }) => failing.has(id));
    if (stillFails || checked.findings.some(({ fingerprint }) => fingerprint === earlier.fingerprint)) {
      return outcome(false, "The check still reports it.");
    }
    const hasRun = checked.concluded.includes(earlier.category);
    return outcome(hasRun, hasRun ? "The check no longer reports it." : "The check could not be run again.");
  }
  if (!files.some((file) => file.path === path)) return outcome(true, `The change no longer touches ${path}.`);
  const result = earlier.test && context.request.execute ? await runOnHead(context, earlier.test, signal) : undefined;
  if (result === "passed") return outcome(true, "Its test now passes.");
  return outcome(false, result === "failed" ? STILL_FAILS : "Nothing shows that it is fixed.");
}

const STILL_FAILS = "Its test still fails.";

/** The open findings on which only a reader can decide. */
export const undecided = (rechecks: readonly Recheck[]): Finding[] =>
  rechecks.flatMap(({ finding, state, reason }) =>
    state === "open" && finding.evidence !== "deterministic" && reason !== STILL_FAILS ? finding : [],
  );
