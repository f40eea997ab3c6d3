import { z } from "zod";
import { impactedTests } from "../../codebase/impacted-tests.js";
import type { TestRun } from "../../domain/test-run.js";
import { plural } from "../../domain/text.js";
import { describeTestRun } from "../../proof/diagnostics.js";
import type { Module } from "../../toolchains/toolchain.js";
import { defineTool, failed, succeeded, type Tool } from "../tool.js";
import { isInTree, listPaths, pathSchema, tidyPath } from "./paths.js";
import { capAndSpill, plainOutput } from "./spill.js";
import type { ToolContext } from "./tool-context.js";

const OUTPUT_LENGTH = 16_000;
const MOST_MODULES = 8;

/** A module's test files. Empty is its whole suite. */
type Selection = Map<Module, string[]>;

export const runTestsTool = (context: ToolContext): Tool =>
  defineTool({
    name: "run_tests",
    description: "Run the tests that your changes affect, or the given test files. Reports each failure in detail.",
    tier: 0,
    kind: "test",
    judgesEdits: true,
    schema: z.object({ files: z.array(pathSchema).max(200).optional() }),
    target: ({ files = [] }) => files.map(tidyPath).join(" ") || "affected tests",
    async run({ files: given = [] }, signal) {
      const files = given.map(tidyPath);
      if (!files.every(isInTree)) return failed("Test files must be in the repository. Use run for other files.");
      const changed = await context.changedPaths();
      const selection = [...(files.length > 0 ? byModule(context, files) : await selectByChange(context, changed))];
      if (selection.length === 0) {
        return failed(
          `No test command is known for ${listPaths(files) || "this change"}. Give other files, or use run.`,
        );
      }

      const workbench = await context.dependencies.workbench();
      const runs: TestRun[] = [];
      for (const [module, files] of selection.slice(0, MOST_MODULES)) {
        runs.push(await workbench.runTests(module, files.length > 0 ? { files } : {}, { signal }));
      }
      const left = selection.slice(MOST_MODULES).map(([{ folder }]) => folder);
      const notRun = left.length > 0 ? [`Not run: ${plural(left.length, "more module")}, ${listPaths(left)}.`] : [];
      const report = plainOutput([...runs.map(describeTestRun), ...notRun].join("\n\n"));
      const output = await capAndSpill(workbench.workspace, report, OUTPUT_LENGTH);
      if (runs.every(hasPassed)) return succeeded(output);
      return context.changesSource(changed)
        ? failed(output, runs.map(errorOf).join("\n"))
        : { output, result: "failed" };
    },
  });

function byModule(context: ToolContext, files: readonly string[]): Selection {
  const selection: Selection = new Map();
  for (const file of files) {
    const module = context.dependencies.project.moduleOf(file);
    if (module?.tests)
      selection
        .set(module, selection.get(module) ?? [])
        .get(module)
        ?.push(file);
  }
  return selection;
}

/** The tests near the change, or near the plan before any edit; else the suites of its modules; else every suite. */
async function selectByChange(context: ToolContext, changed: readonly string[]): Promise<Selection> {
  const { project } = context.dependencies;
  const subjects = changed.length > 0 ? changed : (context.plan?.files ?? []);
  const impacted = byModule(context, subjects.length > 0 ? await selectTests(context, subjects) : []);
  if (impacted.size > 0) return impacted;
  const affected = project.affectedBy(subjects);
  const modules = affected.some(({ tests }) => tests) ? affected : project.modules;
  return new Map(modules.filter(({ tests }) => tests).map((module) => [module, []]));
}

/** Without the index, the suites still run. */
async function selectTests(context: ToolContext, changedPaths: readonly string[]): Promise<string[]> {
  const { project, codebase: base } = context.dependencies;
  try {
    return await impactedTests({ codebase: await context.codebase(), before: await base(), project, changedPaths });
  } catch {
    return [];
  }
}

function hasPassed({ exitCode, state, tests, loadErrors }: TestRun): boolean {
  const statuses = new Set(tests.map(({ status }) => status));
  const reportAgrees = state === "complete" && statuses.has("passed") && !statuses.has("failed");
  return exitCode === 0 && loadErrors.length === 0 && (state === "exit_code_only" || reportAgrees);
}

/** The failures alone, in a fixed order: how many tests passed beside them makes it no different an error. */
function errorOf({ tests, loadErrors, output, exitCode }: TestRun): string {
  const failures = tests.flatMap(({ id, status, failure }) =>
    status === "failed" ? `${id} ${failure?.message} ${failure?.expected} ${failure?.actual}` : [],
  );
  const errors = [...failures, ...loadErrors.map(({ message }) => message)].sort().join("\n");
  return errors || (exitCode === 0 ? "" : output);
}
