import { posix } from "node:path";
import { explain, isErrorOfKind } from "../../domain/errors.js";
import { isTreePath } from "../../domain/git-path.js";
import type { ReproducingTest } from "../../domain/review.js";
import type { TestCase, TestRun } from "../../domain/test-run.js";
import { clipMiddle } from "../../domain/text.js";
import { textOf } from "../../policy/changes/change.js";
import { readChange } from "../../proof/change.js";
import { describeTestRun } from "../../proof/diagnostics.js";
import { hollowTestFinder } from "../../proof/reading/hollow-tests.js";
import type { ReviewContext } from "../context.js";
import { allPass, casesOf, freshTree, type TestFile } from "./trial-run.js";

/** `refuted`: the test ran, and tells against the candidate. `unusable`: it tells nothing either way. */
type Reproduction =
  | { readonly outcome: "reproduced"; readonly test: ReproducingTest }
  | { readonly outcome: "refuted" | "unusable"; readonly why: string };

const NAME_IS_MISSING =
  /ImportError|ModuleNotFound|MODULE_NOT_FOUND|NameError|ReferenceError|is not (a function|a constructor|defined)|has no attribute|unexpected keyword argument|does not provide an export|undefined: |undefined \(type|[Cc]annot find|Failed to (load|resolve)|unresolved import|no method named/;

const unusable = (why: string): Reproduction => ({ outcome: "unusable", why });
const failedIn = (cases: readonly TestCase[]) => cases.filter(({ status }) => status === "failed");

/** Runs a verifier's test in fresh sandboxes: twice on head, where it must fail, then on base, where it must not. */
export async function reproduce(context: ReviewContext, test: TestFile, signal: AbortSignal): Promise<Reproduction> {
  const misplaced = await whyMisplaced(context, test.path);
  if (misplaced) return unusable(misplaced);
  try {
    return await compare(context, test, signal);
  } catch (error) {
    if (!isErrorOfKind(error, "environment", "workspace")) throw error;
    return unusable(`It could not be run. ${clipMiddle(explain(error), 1500)}`);
  }
}

async function whyMisplaced(context: ReviewContext, path: string): Promise<string | undefined> {
  const { base, head } = await context.change();
  const project = await context.project();
  if (!isTreePath(path)) return `${path} is outside the repository.`;
  if ((await head.entries()).has(path) || (await base.entries()).has(path)) return `${path} exists. Name a new file.`;
  if (project.roleOf(path) !== "test" || !project.moduleOf(path)?.tests) {
    return `No test runner would take ${path} for a test. Name and place it like the existing ones.`;
  }
  return undefined;
}

async function compare(context: ReviewContext, test: TestFile, signal: AbortSignal): Promise<Reproduction> {
  const { path } = test;
  const baseTree = freshTree(context, { test, tree: "base", signal });
  const [head, again] = await freshTree(context, { test, tree: "head", signal }).use(async (run) => {
    const first = await run();
    if (failedIn(casesOf(first, test)).length === 0) return [first, first] as const;
    context.meanwhile.add(baseTree.prepare);
    return [first, await run()] as const;
  });
  const cases = casesOf(head, test);
  if (cases.length === 0 || head.stoppedBy) {
    return unusable(`No case of it ran to an end on head, which shows nothing.\n${describeTestRun(head)}`);
  }
  if (failedIn(cases).length === 0) return { outcome: "refuted", why: "The test passes on head." };
  const steady = failedIn(cases).filter(({ id }) => failedIn(casesOf(again, test)).some((other) => other.id === id));
  if (steady.length === 0) return unusable("It failed on head and then passed. Make it deterministic.");

  const files = await readChange(
    await context.repository(),
    await context.project(),
    context.base,
    context.request.headCommit,
  );
  const whyHollow = hollowTestFinder(files, new Map([[path, test.content]]));
  const failures = steady.filter((failure) => !whyHollow(failure));
  if (failures.length === 0) {
    const why = steady.map(whyHollow)[0]?.replace(" without the change", "");
    return unusable(`It ${why}, which shows nothing of behaviour.\n${describeTestRun(head)}`);
  }

  const base = await baseTree.use((run) => run());
  const regressed = failures.filter(({ id }) => allPass(casesOf(base, test), [id]));
  if (regressed.length > 0) return reproduced(test, head, regressed, "passed");
  if (!(await lacksTheCode(context, base, test))) {
    // A slip in the test itself fails on both trees too, but tells nothing against the candidate.
    const isSlip = casesOf(base, test).length === 0 || failures.every(missesAName);
    const why = `It does not pass on base either, so it does not show a fault of this change. On base:\n${describeTestRun(base)}`;
    return { outcome: isSlip ? "unusable" : "refuted", why };
  }
  // With no base to compare with, only its message tells a slip in the test from a fault in the code.
  const real = failures.filter(
    (failure) => !missesAName(failure) || files.some((file) => file.path === failure.failure?.file),
  );
  if (real.length > 0) return reproduced(test, head, real, "absent");
  return unusable(`It fails on a name that does not exist.\n${describeTestRun(head)}`);
}

const missesAName = ({ failure }: TestCase): boolean => NAME_IS_MISSING.test(failure?.message ?? "");

/** Whether the run on base failed for want of a name or a file that the change brings. */
async function lacksTheCode(context: ReviewContext, base: TestRun, test: TestFile): Promise<boolean> {
  const { files } = await context.change();
  const wordsIn = (texts: readonly string[]) => new Set(texts.flatMap((text) => text.match(/\w{2,}/g) ?? []));
  const stemOf = (path: string) => posix.parse(path).name;
  const old = wordsIn(
    files.flatMap(({ before, oldPath, path }) => (before ? [textOf(before), stemOf(oldPath ?? path)] : [])),
  );
  const current = wordsIn(files.flatMap(({ after, path }) => [textOf(after), stemOf(path)]));
  const used = wordsIn([test.content]);
  const messages = [...base.loadErrors, ...failedIn(casesOf(base, test)).flatMap(({ failure }) => failure ?? [])];
  const complaints = messages
    .flatMap(({ message }) => message.split("\n"))
    .filter((line) => NAME_IS_MISSING.test(line));
  return [...wordsIn(complaints)].some((word) => used.has(word) && current.has(word) && !old.has(word));
}

function reproduced(
  test: TestFile,
  run: TestRun,
  failures: readonly TestCase[],
  onBase: "passed" | "absent",
): Reproduction {
  const failure = clipMiddle(failures[0]?.failure?.message.trim() ?? "", 1000);
  const failing = failures.map(({ id }) => id);
  return { outcome: "reproduced", test: { ...test, command: run.command, failing, failure, onBase } };
}
