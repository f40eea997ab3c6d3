import { posix } from "node:path";
import type { Tree } from "../../ports/git.js";
import { declaredTest } from "../declared-test.js";
import { foldersUpFrom, isWithin, normalFolder, relativeTo } from "../folders.js";
import { isTestSource, JVM_SOURCE } from "../jvm/jvm-files.js";
import type { DiscoveryContext, Module, Toolchain } from "../toolchain.js";
import { manifestFolders, readText } from "../tree-files.js";
import { gradleDependencies } from "./gradle-dependencies.js";
import {
  gradleRoleOf,
  gradleRunnerChanges,
  gradleWithTestDependencies,
  includedProjects,
  withoutComments,
} from "./gradle-files.js";
import { gradleRunner, gradleSyntax, WHOLE_GRADLE_SUITE } from "./gradle-runner.js";

interface Build {
  readonly root: string;
  readonly settings: string;
  /** Each project's build script, by folder. */
  readonly projects: ReadonlyMap<string, string>;
  /** The projects that have test sources. */
  readonly tested: ReadonlySet<string | undefined>;
}

const BUILD_SCRIPTS = ["build.gradle", "build.gradle.kts"];
const SETTINGS_SCRIPTS = ["settings.gradle", "settings.gradle.kts"];
const NOT_A_PROJECT = /(^|\/)(buildSrc|build-logic|src\/\w+\/resources)(\/|$)/;

export const gradleToolchain: Toolchain = {
  name: "gradle",
  async discover(context) {
    const paths = await context.tree.entries();
    // A project that offers both builds is tested once, with Maven.
    const find = async (names: string[]) =>
      (await manifestFolders(context, names)).filter(
        (folder) => !NOT_A_PROJECT.test(folder) && !paths.has(posix.join(folder, "pom.xml")),
      );
    const [withSettings, withScript] = await Promise.all([find(SETTINGS_SCRIPTS), find(BUILD_SCRIPTS)]);
    const rootOf = (folder: string) => foldersUpFrom(folder).find((above) => withSettings.includes(above)) ?? folder;
    const roots = new Set([...withSettings, ...withScript].map(rootOf));
    const builds = await Promise.all(
      [...roots].map((root) =>
        readBuild(
          context.tree,
          root,
          withScript.filter((folder) => rootOf(folder) === root),
        ),
      ),
    );
    const modules = builds.flatMap((build) =>
      [...build.projects.keys()].map((folder) => gradleModule(context, folder, build)),
    );
    return (await Promise.all(modules)).flat();
  },
};

async function readBuild(tree: Tree, root: string, withScript: readonly string[]): Promise<Build> {
  const read = async (folder: string, names: readonly string[]) =>
    withoutComments((await Promise.all(names.map((name) => readText(tree, posix.join(folder, name))))).join(""));
  const paths = await tree.pathsIn(".");
  const settings = await read(root, SETTINGS_SCRIPTS);
  const included = includedProjects(settings).map((name) => normalFolder(posix.join(root, name.replaceAll(":", "/"))));
  const existing = included.filter((folder) => paths.some((path) => isWithin(folder, path)));
  const projects = new Map<string, string>();
  for (const folder of new Set([root, ...withScript, ...existing]))
    projects.set(folder, await read(folder, BUILD_SCRIPTS));
  const tested = new Set(
    paths.filter(isTestSource).map((path) => foldersUpFrom(path).find((above) => projects.has(above))),
  );
  return { root, settings, projects, tested };
}

async function gradleModule(context: DiscoveryContext, folder: string, build: Build): Promise<Module[]> {
  const { root, projects } = build;
  const declared = await context.declared(folder);
  const own = declaredTest(declared, folder, gradleSyntax);
  const shared = declaredTest(await context.declared(root), root, gradleSyntax);
  // A build that is tested by a command of its own is one module.
  if (folder !== root && shared.custom && declared.settings.test === undefined) return [];

  const others = [...projects.keys()].filter((other) => other !== folder);
  const onlyGroups = others.some((other) => isWithin(folder, other)) && !build.tested.has(folder);
  const baseScripts = [build.settings, ...projects.values()];
  const hasSpotless = projects.get(root)?.includes("com.diffplug.spotless") ?? false;
  const command = own.command ?? shared.command ?? WHOLE_GRADLE_SUITE;
  const module: Module = {
    folder,
    toolchain: "gradle",
    dependsOn: usedProjects(build, folder),
    dependencies: (tree) => gradleDependencies(context.host, tree, { folder, root, baseScripts, hasSpotless }),
    setup: [],
    tests: own.custom ?? (onlyGroups ? undefined : gradleRunner(folder, others, command)),
    checks: hasSpotless && !onlyGroups ? [{ name: "format", command: "gradle spotlessCheck" }] : [],
    formatCommand: (paths) =>
      hasSpotless && paths.some((path) => JVM_SOURCE.test(path)) ? "gradle spotlessApply" : undefined,
    roleOf: gradleRoleOf,
    runnerChanges: gradleRunnerChanges,
    withTestDependencies: gradleWithTestDependencies,
  };
  return [module];
}

/** The root's script may configure any project, so what it mentions counts for all. A name that fits no folder may be any. */
function usedProjects({ root, settings, projects }: Build, folder: string): string[] {
  const scripts = `${projects.get(folder)}\n${projects.get(root)}`;
  const plain = (name: string) => name.replace(/[^a-z\d]/gi, "").toLowerCase();
  const mentions = [
    ...scripts.matchAll(/\bproject\s?\(\s?(?:path\s?[:=]\s?)?["']([\w:.-]+)["']|\bprojects\.([\w.]+)/g),
  ];
  const folders = [...projects.keys()];
  const used = mentions.flatMap((mention) => {
    const name = plain(mention[1] ?? mention[2] ?? "");
    const fitting = folders.filter((other) =>
      [relativeTo(root, other), posix.basename(other)].some((path) => plain(path) === name),
    );
    return fitting.length > 0 ? fitting : folders;
  });
  const builds = [...settings.matchAll(/\bincludeBuild[\s(]{1,3}["']([^"']+)["']/g)].map((match) =>
    normalFolder(posix.join(root, match[1] ?? "")),
  );
  return [...new Set([...used, ...builds])].filter((other) => other !== folder);
}
