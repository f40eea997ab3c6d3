import { parse } from "yaml";
import { z } from "zod";
import type { LoadError, TestCase, TestFailure, TestReport } from "../../domain/test-run.js";
import { failureFromText, repositoryPath } from "./failure-text.js";
import { MAX_REPORT_CHARACTERS, oversizedReport } from "./limits.js";
import { numberDuplicates } from "./merge.js";
import { readTapStream, type TapPoint } from "./tap-points.js";

const MAX_YAML_CHARACTERS = 32_000;
const diagnosticsSchema = z.record(z.string(), z.unknown());
const placeSchema = z.object({ file: z.string(), line: z.coerce.number() });

/** Whether a command's output is TAP: it has a version line, a plan, or starts to number its tests. */
export function looksLikeTap(output: string): boolean {
  return /^(TAP version \d+|1\.\.\d+( *#.*)?|(not )?ok 1( - .*)?)\r?$/m.test(output);
}

/** Reads TAP 12 to 14. A subtest's id is `parent > child`. `folder` is where the runner ran. */
export function parseTap(text: string, { folder = "." } = {}): TestReport {
  if (text.length > MAX_REPORT_CHARACTERS) return oversizedReport();
  const stream = readTapStream(text.replace(/^\uFEFF/, ""));
  const tests: TestCase[] = [];
  const loadErrors: LoadError[] = stream.bailOut ? [{ message: stream.bailOut }] : [];

  const visit = (point: TapPoint, names: readonly string[], excused: boolean) => {
    const skipped = excused || point.excused;
    for (const [subtest, name] of named(point.subtests)) visit(subtest, [...names, name], skipped);
    // A parent only sums up its subtests, unless it failed for a reason of its own.
    const explained = point.ok || point.subtests.some((subtest) => !subtest.ok && !subtest.excused);
    if (point.subtests.length > 0 && explained) return;

    const identity = { id: names.join(" > "), name: names.join(" > ") };
    if (skipped || point.ok) tests.push({ ...identity, status: skipped ? "skipped" : "passed" });
    else if (isCrashedFile(point)) {
      const message = [`${point.description} did not load.`, ...point.yaml].join("\n");
      loadErrors.push({ file: repositoryPath(point.description, folder), message: failureFromText(message).message });
    } else tests.push({ ...identity, status: "failed", failure: failureOf(point, folder) });
  };
  for (const [point, name] of named(stream.points)) visit(point, [name], false);
  return { state: stream.finished ? "complete" : "cut_off", tests: numberDuplicates(tests), loadErrors };
}

/** A point with no description is numbered among its like, so that adding a described test renames none. */
function named(points: readonly TapPoint[]): [TapPoint, string][] {
  let described = 0;
  return points.map((point, index) => {
    if (point.description) described++;
    return [point, point.description || `test ${(point.number ?? index + 1) - described}`];
  });
}

/** Runners that start a process for each file report one that died before its tests as a failed point. */
function isCrashedFile(point: TapPoint): boolean {
  return point.subtests.length === 0 && point.yaml.some((line) => /^exitCode: /.test(line));
}

function failureOf(point: TapPoint, folder: string): TestFailure {
  const failure = failureFromText([...point.comments, ...point.yaml].join("\n").trim() || "The test failed.", folder);
  const details = diagnosticsOf(point.yaml.join("\n"));
  const data = diagnosticsSchema.safeParse(details.data).data ?? details;
  const expected = firstOf(data, ["expected", "expect", "wanted"]);
  const actual = firstOf(data, ["actual", "got", "found"]);
  const place = placeSchema.safeParse(details.at).data;
  const file = place && repositoryPath(place.file, folder);
  return {
    ...failure,
    ...(file && { file, line: place.line }),
    ...(expected !== undefined && actual !== undefined && { expected, actual }),
  };
}

function diagnosticsOf(yaml: string): Record<string, unknown> {
  if (yaml.length > MAX_YAML_CHARACTERS) return {};
  try {
    return diagnosticsSchema.parse(parse(yaml, { logLevel: "error", maxAliasCount: 0 }));
  } catch {
    // Many producers write something that only resembles YAML. Its text is in the message all the same.
    return {};
  }
}

function firstOf(values: Record<string, unknown>, keys: readonly string[]): string | undefined {
  const value = keys.map((key) => values[key]).find((found) => found !== undefined);
  return value === undefined || typeof value === "string" ? value : JSON.stringify(value);
}
