import type { Project } from "../../toolchains/project.js";
import type { Codebase } from "../codebase.js";
import { generatedHeader, type OriginOf } from "../file-origin.js";
import type { PastCommit } from "../history/history.js";
import { impactedTests } from "../impacted-tests.js";
import type { Capped, Definition } from "../symbols/symbols.js";

const MOST = { dependants: 15, tests: 6, commits: 4, partners: 5 };

export interface FileContext {
  readonly project?: Pick<Project, "affectedBy" | "moduleOf" | "roleOf">;
  readonly originOf?: OriginOf;
}

export interface FileReport {
  readonly path: string;
  readonly origin: ReturnType<OriginOf>;
  readonly module: { readonly folder: string; readonly toolchain: string } | undefined;
  readonly outline: readonly Definition[];
  readonly imports: readonly string[];
  readonly dependants: Capped<string>;
  readonly tests: readonly string[];
  readonly owners: { readonly from: "codeowners" | "history"; readonly owners: readonly string[] };
  readonly commits: readonly Omit<PastCommit, "paths">[];
  readonly changedWith: readonly { readonly path: string; readonly share: number }[];
}

export async function fileReport(codebase: Codebase, path: string, context: FileContext = {}): Promise<FileReport> {
  const { files, symbols, history } = codebase;
  const { project, originOf = (_, content) => (generatedHeader(content) === undefined ? undefined : "generated") } =
    context;
  const module = project?.moduleOf(path);
  const tests = project ? await impactedTests({ codebase, project, changedPaths: [path] }) : [];
  return {
    path,
    origin: originOf(path, await files.read(path)),
    module: module && { folder: module.folder, toolchain: module.toolchain },
    outline: await symbols.outline(path),
    imports: await symbols.importsOf(path),
    dependants: await symbols.dependantsOf(path, MOST.dependants),
    tests: tests.filter((test) => test !== path).slice(0, MOST.tests),
    owners: await history.ownersOf(path),
    commits: (await history.touching(path)).slice(0, MOST.commits).map(({ paths: _, ...commit }) => commit),
    changedWith: (await history.changedWith(path, MOST.partners)).filter((partner) => files.file(partner.path)),
  };
}
