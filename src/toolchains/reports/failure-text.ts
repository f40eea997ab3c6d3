import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { TestFailure } from "../../domain/test-run.js";
import { clipMiddle } from "../../domain/text.js";
import { WORKSPACE_ROOT } from "../../workspace/workspace.js";

const MAX_MESSAGE = 8000;
/** Longer lines are data, not stack frames or comparisons. Leaving them out also bounds the patterns' cost. */
const MAX_LINE = 500;
const NOT_THE_PROJECT = /(^|\/)(node_modules|site-packages|vendor)\//;

const COMPARISONS = [
  /expected: ?<(?<expected>.*?)> but was: ?<(?<actual>.*)>/i,
  /expected \[(?<expected>.*?)\] but found \[(?<actual>.*)\]/,
  /Failed asserting that (?<actual>.+?) (?:matches expected|is identical to) (?<expected>.+)\.$/,
  /^(?:E +|AssertionError: )?assert (?<actual>.+?) == (?<expected>.+)$/,
  /^AssertionError: (?:\w+ differ: )?(?<actual>.+?) != (?<expected>.+)$/,
  /expected (?<actual>.+?) to (?:deeply |strictly )?(?:equal|be) (?<expected>.+?)(?: \/\/ .*)?$/,
];
const EXPECTED_LINE = /^(?:expected|want|wanted): +(.+)$/i;
const ACTUAL_LINE = /^(?:received|actual|got|but was): +(.+)$/i;
const PYTHON_FRAME = /^File "([^"]+)", line (\d+)/;
const PLACE = /(?:^|[\s(])(?:file:\/\/)?([^\s():]+\.[A-Za-z]\w{0,5})(?::| line )(\d+)/;

/** A path that a runner in `folder` printed, relative to the repository's root. Undefined if it lies outside. */
export function repositoryPath(printed: string, folder = "."): string | undefined {
  const path = printed.replace(/^file:\/\//, "").replaceAll("\\", "/");
  if (path === "" || /^[A-Za-z]:\//.test(path)) return undefined;
  const relative = posix.relative(WORKSPACE_ROOT, posix.resolve(WORKSPACE_ROOT, folder, path));
  return relative === "" || relative === ".." || relative.startsWith("../") ? undefined : relative;
}

/** Reads the place and the compared values out of a failure's text, where it gives them. */
export function failureFromText(text: string, folder = "."): TestFailure {
  const message = stripVTControlCharacters(clipMiddle(text.trim(), MAX_MESSAGE));
  const lines = message
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length <= MAX_LINE);
  return { message, ...placeIn(lines, folder), ...comparisonIn(lines) };
}

function placeIn(lines: readonly string[], folder: string): Pick<TestFailure, "file" | "line"> {
  // Python prints the innermost frame last, and everything else prints it first.
  const frames = [...lines.map((line) => PYTHON_FRAME.exec(line)).reverse(), ...lines.map(placeOnLine)];
  for (const frame of frames) {
    const file = frame?.[1] && repositoryPath(frame[1], folder);
    if (file && !NOT_THE_PROJECT.test(file)) return { file, line: Number(frame[2]) };
  }
  return {};
}

function placeOnLine(line: string): RegExpExecArray | null {
  // A JVM frame names a file without its folder, which says nothing of where it is.
  return /\.(java|kt|scala|groovy):\d+\)$/.test(line) ? null : PLACE.exec(line);
}

function comparisonIn(lines: readonly string[]): Pick<TestFailure, "expected" | "actual"> {
  const labelled = (label: RegExp) => lines.map((line) => label.exec(line)?.[1]).find(Boolean);
  const [expected, actual] = [labelled(EXPECTED_LINE), labelled(ACTUAL_LINE)];
  if (expected !== undefined && actual !== undefined) return { expected, actual };
  for (const line of lines) {
    const values = COMPARISONS.map((pattern) => pattern.exec(line)?.groups).find(Boolean);
    if (values) return { expected: values.expected, actual: values.actual };
  }
  return {};
}
