import { splitLines } from "../../codebase/line-window.js";
import { openTextFile } from "../../codebase/text-file.js";
import type { FileChange } from "../../domain/change.js";
import { isErrorOfKind } from "../../domain/errors.js";
import type { ReproducingTest, Suggestion } from "../../domain/review.js";
import { hasAny, ranToItsEnd, regressions } from "../../proof/compare-runs.js";
import type { ReviewContext } from "../context.js";
import { allPass, casesOf, runTrial } from "./trial-run.js";

const NEAREST_TEST_FILES = 8;

type Fix = Omit<Suggestion, "tested">;

/** The file with the fix in it, in its own encoding and line ends. Undefined if the fix does not fit or changes nothing. */
export function applyFix(bytes: Buffer, { line, endLine, replacement }: Fix): Buffer | undefined {
  const file = openTextFile(bytes);
  const lines = splitLines(file?.text ?? "");
  if (!file || endLine < line || endLine > lines.length) return undefined;
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  const old = lines.slice(line - 1, endLine).join("\n");
  const lineEnd = replacement === "" && start + old.length < file.text.length ? 1 : 0;
  const fixed = file.splice([start], old.length + lineEnd, replacement);
  return fixed?.equals(bytes) ? undefined : fixed;
}

/** The fix as it can be offered. One that was run and did not hold is not offered at all. */
export async function trySuggestion(
  context: ReviewContext,
  { path, fix, test }: { path: string; fix: Fix; test?: ReproducingTest },
  signal: AbortSignal,
): Promise<Suggestion | undefined> {
  const version = (await context.change()).files.find((file) => file.path === path)?.after;
  const content = version && applyFix(version.bytes, fix);
  if (!version || !content) return undefined;
  if (!test) return { ...fix, tested: false };
  try {
    const holds = await fixHolds(context, { path, mode: version.mode, content }, test, signal);
    return holds ? { ...fix, tested: true } : undefined;
  } catch (error) {
    if (isErrorOfKind(error, "environment", "workspace")) return { ...fix, tested: false };
    throw error;
  }
}

async function fixHolds(context: ReviewContext, fixed: FileChange, test: ReproducingTest, signal: AbortSignal) {
  const project = await context.project();
  const { path } = test;
  const near = (await context.testsNear([fixed.path]))
    .filter((file) => file !== path && project.moduleOf(file) === project.moduleOf(path))
    .slice(0, NEAREST_TEST_FILES);
  const trial = { test, others: near, signal };
  const withFix = await runTrial(context, { ...trial, tree: "head_with_fix", fix: fixed });
  if (!ranToItsEnd(withFix) || !allPass(casesOf(withFix, test), test.failing)) return false;
  return withFix.exitCode === 0 || !hasAny(regressions(await runTrial(context, { ...trial, tree: "head" }), withFix));
}
