import type { FileChange } from "../../domain/change.js";
import { isErrorOfKind } from "../../domain/errors.js";
import type { TestCase, TestRun } from "../../domain/test-run.js";
import type { ReviewContext } from "../context.js";

const TIMEOUT_SECONDS = 300;

export interface TestFile {
  readonly path: string;
  readonly content: string;
}

export const asChange = ({ path, content }: TestFile): FileChange => ({
  path,
  mode: "100644",
  content: Buffer.from(content),
});

/** Later changes of a path replace earlier ones. */
export const overlaid = (...changes: readonly FileChange[]): FileChange[] => [
  ...new Map(changes.map((change) => [change.path, change])).values(),
];

/** Lends a fresh sandbox of base plus `changes`, in which test files of the module of `path` can be run. */
export async function inFreshTree<Result>(
  context: ReviewContext,
  tree: { readonly changes: readonly FileChange[]; readonly path: string; readonly signal: AbortSignal },
  use: (run: (files: readonly string[]) => Promise<TestRun>) => Promise<Result>,
): Promise<Result> {
  const { changes, path, signal } = tree;
  const project = await context.project();
  const module = project.moduleOf(path);
  if (!module || !context.request.execute) throw new Error(`${path} cannot be run in this review.`);
  const workbench = await project.openWorkbench(changes);
  try {
    return await use(async (files) => {
      const run = await workbench.runTests(module, { files }, { signal, timeoutSeconds: TIMEOUT_SECONDS });
      signal.throwIfAborted();
      return run;
    });
  } finally {
    await workbench.dispose();
  }
}

/** The cases of `test` alone, since a runner may run more than it was asked to. */
export function casesOf(run: TestRun, { path, content }: TestFile): TestCase[] {
  const isOwn = ({ file, id, name }: TestCase) =>
    file ? file === path : id.includes(path) || content.includes(name.split(/[/[(]/)[0] || name);
  return run.tests.filter((test) => isOwn(test) && test.status !== "skipped");
}

export const allPass = (cases: readonly TestCase[], ids: readonly string[]): boolean =>
  ids.every((id) => cases.some((test) => test.id === id && test.status === "passed"));

/** Runs an earlier finding's test again. Undefined if it does not get as far as passing or failing. */
export async function runOnHead(
  context: ReviewContext,
  test: TestFile & { readonly failing: readonly string[] },
  signal: AbortSignal,
): Promise<"passed" | "failed" | undefined> {
  if (!(await context.project()).moduleOf(test.path)) return undefined;
  context.held.announce(`Running ${test.path} of an earlier finding on head`);
  const changes = overlaid(...(await context.headChanges()), asChange(test));
  try {
    const cases = casesOf(
      await inFreshTree(context, { changes, path: test.path, signal }, (run) => run([test.path])),
      test,
    );
    if (allPass(cases, test.failing)) return "passed";
    return cases.some(({ status }) => status === "failed") ? "failed" : undefined;
  } catch (error) {
    if (isErrorOfKind(error, "environment", "workspace")) return undefined;
    throw error;
  }
}
