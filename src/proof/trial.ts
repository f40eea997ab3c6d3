import type { ProofSettings } from "../config/proof-settings.js";
import type { Tree } from "../ports/git.js";
import { defaultRole } from "../toolchains/file-roles.js";
import type { Project } from "../toolchains/project.js";
import type { Module } from "../toolchains/toolchain.js";
import { type ChangedFile, changesTests } from "./change.js";
import type { TestEdits } from "./reading/test-edits.js";
import type { TrialTree } from "./trial-tree.js";

const NEAREST_FILES = 3;

/** Nearest first. */
export type SelectTests = (query: {
  readonly tree: Tree;
  readonly project: Project;
  readonly changedPaths: readonly string[];
}) => Promise<readonly string[]>;

/** What the steps of one proof share. */
export interface Trial {
  readonly project: Project;
  readonly settings: ProofSettings;
  readonly files: readonly ChangedFile[];
  readonly edits: TestEdits;
  readonly baseFiles: Tree;
  readonly headFiles: Tree;
  readonly base: TrialTree;
  readonly head: TrialTree;
  readonly withNewTests: TrialTree;
  readonly withOldTests: TrialTree;
  /** The test files on head that changes to `paths` are likely to affect. */
  testsNear(paths: readonly string[]): Promise<readonly string[]>;
}

/** The test files of one module, by their part in a change. */
export interface TestFiles {
  readonly onBase: readonly string[];
  readonly onHead: readonly string[];
  /** Changed tests, and tests whose fixtures changed. */
  readonly own: readonly string[];
  /** `own`, and the tests near the changed source. */
  readonly impacted: readonly string[];
  /** `own`, and the first few of the other impacted tests. */
  readonly nearest: readonly string[];
  readonly deleted: readonly string[];
}

export async function testFilesOf(trial: Trial, module: Module): Promise<TestFiles> {
  const { project, files } = trial;
  const inModule = (path: string) => project.moduleOf(path) === module;
  const changed = files.filter((file) => file.module === module && holdsChangedTests(file));
  const fixtures = files.filter((file) => file.role === "fixture").map((file) => file.path);
  const own = [
    ...changed.filter((file) => file.after !== undefined).map((file) => file.path),
    ...(fixtures.length > 0 ? await trial.testsNear(fixtures) : []),
  ];
  const near = await trial.testsNear(files.map((file) => file.path));
  const inSuite = (path: string) => inModule(path) && module.tests?.covers?.(path) !== false;
  const others = near.filter((path) => inSuite(path) && !own.includes(path));
  const ownAnd = (paths: readonly string[]) => [...new Set([...own, ...paths])].filter(inModule).sort();
  return {
    onBase: await testFilesIn(trial.baseFiles, project, module),
    onHead: await testFilesIn(trial.headFiles, project, module),
    own: ownAnd([]),
    impacted: ownAnd(others),
    nearest: ownAnd(others.slice(0, NEAREST_FILES)),
    deleted: changed.filter((file) => file.after === undefined).map((file) => file.path),
  };
}

export const moduleLabel = ({ folder, toolchain }: Module): string =>
  `the ${toolchain} module ${folder === "." ? "at the root" : `in ${folder}`}`;

export const holdsChangedTests = (file: ChangedFile): boolean =>
  file.role === "test" || (file.role === "source" && changesTests(file));

export async function testFilesIn(tree: Tree, project: Project, module: Module): Promise<string[]> {
  const paths = await tree.pathsIn(module.folder);
  return paths.filter(
    (path) => (module.roleOf(path) ?? defaultRole(path)) === "test" && project.moduleOf(path) === module,
  );
}

/** Narrow runs get a limit of their own, since a tree that lacks part of a fix may well hang. */
export const patienceFor = (usualMs: number): number => Math.ceil(60 + (usualMs * 3) / 1000);
