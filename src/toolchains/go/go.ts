import { posix } from "node:path";
import { shellQuote } from "../../domain/text.js";
import type { Tree } from "../../ports/git.js";
import { declaredTest, isDeclared } from "../declared-test.js";
import { foldersUpFrom, normalFolder, relativeTo } from "../folders.js";
import type { Check, DiscoveryContext, Module, Toolchain } from "../toolchain.js";
import { manifestFolders, readText } from "../tree-files.js";
import { buildFlags, goTestSyntax, WHOLE_GO_SUITE } from "./go-command.js";
import { goDependencies } from "./go-dependencies.js";
import { goRoleOf, goRunnerChanges, goWithTestDependencies } from "./go-files.js";
import { type Directive, localReplacements, parseDirectives, subjectsOf } from "./go-mod.js";
import { goRunner } from "./go-runner.js";

/** Directives by folder. */
type Manifests = ReadonlyMap<string, readonly Directive[]>;

const MAX_FILES_TO_READ = 500;
const GOFMT_CHECK = `! git ls-files -zco --exclude-standard '*.go' | grep -zvE '(^|/)(vendor|testdata)/' | xargs -0r gofmt -l 2> /dev/null | grep .`;

export const goToolchain: Toolchain = {
  name: "go",
  async discover(context) {
    const [modules, workspaces] = await Promise.all([readAll(context, "go.mod"), readAll(context, "go.work")]);
    return Promise.all([...modules.keys()].map((folder) => goModule(context, folder, modules, workspaces)));
  },
};

async function readAll(context: DiscoveryContext, name: string): Promise<Manifests> {
  const manifests = new Map<string, Directive[]>();
  for (const folder of await manifestFolders(context, [name])) {
    manifests.set(folder, parseDirectives((await readText(context.tree, posix.join(folder, name))) ?? ""));
  }
  return manifests;
}

async function goModule(
  context: DiscoveryContext,
  folder: string,
  modules: Manifests,
  workspaces: Manifests,
): Promise<Module> {
  const { root, members } = workspaceOf(folder, workspaces);
  const directives = modules.get(folder) ?? [];
  const replaced = localReplacements(directives).map((target) => normalFolder(posix.join(folder, target)));
  const others = (folders: readonly string[]) =>
    [...new Set(folders)].filter((other) => other !== folder && modules.has(other));
  const dependsOn = others([...replaced, ...(await importedBy(context.tree, folder, others(members), modules))]);
  const declared = await context.declared(folder);
  const { command = WHOLE_GO_SUITE, custom } = declaredTest(declared, folder, goTestSyntax);
  const spec = {
    root: root ?? folder,
    isWorkspace: root !== undefined,
    related: [folder, ...others([...replaced, ...members])],
    buildFlags: buildFlags(command),
  };
  const checks: Check[] = [{ name: "lint", command: ["go vet", ...spec.buildFlags, "./..."].join(" ") }];
  if (isDeclared(declared, /\b(gofmt|go fmt)\b/)) checks.push({ name: "format", command: GOFMT_CHECK });

  return {
    folder,
    toolchain: "go",
    dependsOn,
    dependencies: (tree) => goDependencies(context.host, tree, spec),
    setup: [],
    tests: custom ?? goRunner(folder, command),
    checks,
    formatCommand(paths) {
      const files = paths.filter((path) => path.endsWith(".go") && !/(^|\/)(vendor|testdata)\//.test(path));
      if (files.length === 0) return undefined;
      return `gofmt -w -- ${files.map((path) => shellQuote(relativeTo(folder, path))).join(" ")}`;
    },
    roleOf: goRoleOf,
    runnerChanges: goRunnerChanges,
    withTestDependencies: goWithTestDependencies,
  };
}

function workspaceOf(folder: string, workspaces: Manifests): { root?: string; members: string[] } {
  const root = foldersUpFrom(folder).find((candidate) => workspaces.has(candidate));
  if (root === undefined) return { members: [] };
  const members = subjectsOf(workspaces.get(root) ?? [], "use").map((path) => normalFolder(posix.join(root, path)));
  return members.includes(folder) ? { root, members } : { members: [] };
}

/** In a workspace, a module can import any other without requiring it. One too large to read is taken to import all. */
async function importedBy(tree: Tree, folder: string, members: readonly string[], modules: Manifests) {
  if (members.length === 0) return members;
  const files = (await tree.pathsIn(folder)).filter((path) => path.endsWith(".go"));
  if (files.length > MAX_FILES_TO_READ) return members;
  const sources = await Promise.all(files.map((path) => tree.read(path)));
  return members.filter((member) => {
    const [name] = subjectsOf(modules.get(member) ?? [], "module");
    return sources.some((source) => source?.includes(`"${name}"`) || source?.includes(`"${name}/`));
  });
}
