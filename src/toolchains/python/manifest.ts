import { posix } from "node:path";
import type { Tree } from "../../ports/git.js";
import { readText } from "../tree-files.js";
import {
  type Ini,
  linesOf,
  listOf,
  parseIni,
  parseToml,
  type Table,
  tableAt,
  textAt,
  textsOf,
  valueAt,
} from "./formats.js";
import { isRequirementsFile, normalName, requirementLines } from "./requirements.js";

export const MANIFEST_NAMES = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "tox.ini",
  "uv.toml",
  "uv.lock",
  "poetry.lock",
];

/** What a folder's files say of its project, as far as that shows without running them. */
export interface Manifest {
  readonly folder: string;
  readonly pyproject: Table;
  readonly setupCfg: Ini;
  readonly tox: Ini;
  readonly setupPy?: string;
  /** The text of all four, to search for a mention. */
  readonly text: string;
  readonly name?: string;
  /** Relative to the folder, with their lines. */
  readonly requirementFiles: ReadonlyMap<string, readonly string[]>;
}

export interface BuildSystem {
  readonly requires: readonly string[];
  readonly backend: string;
  readonly backendPath: readonly string[];
}

export async function readManifest(tree: Tree, folder: string): Promise<Manifest> {
  const read = (name: string) => readText(tree, posix.join(folder, name));
  const texts = await Promise.all(["pyproject.toml", "setup.py", "setup.cfg", "tox.ini"].map(read));
  const [pyproject, setupPy, setupCfg, tox] = [
    parseToml(texts[0]) ?? {},
    texts[1],
    parseIni(texts[2]),
    parseIni(texts[3]),
  ];
  const name =
    textAt(pyproject, "project.name") ??
    textAt(pyproject, "tool.poetry.name") ??
    setupCfg.metadata?.name ??
    /\bname ?= ?["']([\w.-]+)["']/.exec(setupPy?.slice(setupPy.lastIndexOf("setup(")) ?? "")?.[1];

  const prefix = folder === "." ? "" : `${folder}/`;
  const requirementFiles = new Map<string, string[]>();
  for (const path of await tree.pathsIn(folder)) {
    const relative = path.slice(prefix.length);
    if (isRequirementsFile(relative) && /^((requirements|tests?|testing|ci)\/)?[^/]+$/.test(relative)) {
      requirementFiles.set(relative, requirementLines(await read(relative)));
    }
  }
  const text = texts.join("\n");
  return { folder, pyproject, setupPy, setupCfg, tox, text, name: name && normalName(name), requirementFiles };
}

/** Undefined for a folder that is not meant to be built into a package. */
export function buildSystemOf({ pyproject, setupPy, setupCfg }: Manifest): BuildSystem | undefined {
  const optsOut = ["tool.uv.package", "tool.poetry.package-mode"].some((key) => valueAt(pyproject, key) === false);
  const isPackage = "build-system" in pyproject || "project" in pyproject || setupCfg.metadata?.name !== undefined;
  if (optsOut || !(isPackage || /setuptools|distutils|skbuild/.test(setupPy ?? ""))) return undefined;
  const requires = valueAt(pyproject, "build-system.requires");
  return {
    requires: requires ? textsOf(requires) : ["setuptools", "wheel"],
    backend: textAt(pyproject, "build-system.build-backend") ?? "setuptools.build_meta:__legacy__",
    backendPath: textsOf(valueAt(pyproject, "build-system.backend-path")),
  };
}

/** Dependency groups with their includes expanded, and uv's older list of development dependencies. */
export function groupsOf({ pyproject }: Manifest): Map<string, string[]> {
  const groups = tableAt(pyproject, "dependency-groups");
  const expand = (name: string, seen: Set<string>): string[] => {
    if (seen.has(name)) return [];
    seen.add(name);
    return listOf(groups[name]).flatMap((item) =>
      typeof item === "string" ? item : expand(textAt(item, "include-group") ?? name, seen),
    );
  };
  const expanded = new Map(Object.keys(groups).map((name) => [name, expand(name, new Set())]));
  const older = textsOf(valueAt(pyproject, "tool.uv.dev-dependencies"));
  return older.length > 0 ? expanded.set("dev", [...(expanded.get("dev") ?? []), ...older]) : expanded;
}

/** The names of the dependencies in each of Poetry's groups. */
export function poetryGroupsOf({ pyproject }: Manifest): Map<string, string[]> {
  const groups = Object.entries(tableAt(pyproject, "tool.poetry.group"));
  const named = new Map(groups.map(([name, group]) => [name, Object.keys(tableAt(group, "dependencies"))]));
  const older = Object.keys(tableAt(pyproject, "tool.poetry.dev-dependencies"));
  return older.length > 0 ? named.set("dev", [...(named.get("dev") ?? []), ...older]) : named;
}

/** The static requirements of pyproject.toml, written as a distribution's metadata has them. */
export function staticMetadata({ pyproject }: Manifest): { requirements: string[]; extras: string[] } {
  const extras = Object.entries(tableAt(pyproject, "project.optional-dependencies"));
  const marked = extras.flatMap(([extra, lines]) =>
    textsOf(lines).map((line) => {
      const [requirement, marker] = line.split(";");
      return `${requirement} ; ${marker ? `(${marker.trim()}) and ` : ""}extra == "${extra}"`;
    }),
  );
  const requirements = [...textsOf(valueAt(pyproject, "project.dependencies")), ...marked];
  return { requirements, extras: extras.map(([extra]) => extra) };
}

/** The lines of a key of tox's default environment that hold whatever its factors. */
export function toxLines({ tox }: Manifest, key: string): string[] {
  return requirementLines(tox.testenv?.[key]?.replaceAll(/\{(toxinidir|tox_root)\}/g, ".")).filter(
    (line) => !/^[\w!,{}. -]+: /.test(line) && !line.startsWith("{"),
  );
}

/** Every requirement that the folder declares for any purpose. */
export function allRequirements(manifest: Manifest): string[] {
  const { setupCfg, setupPy = "", pyproject } = manifest;
  const setupLists = [setupCfg.options?.install_requires, ...Object.values(setupCfg["options.extras_require"] ?? {})];
  return [
    ...[
      ...manifest.requirementFiles.values(),
      ...groupsOf(manifest).values(),
      ...poetryGroupsOf(manifest).values(),
    ].flat(),
    ...staticMetadata(manifest).requirements,
    ...Object.keys(tableAt(pyproject, "tool.poetry.dependencies")),
    ...setupLists.flatMap(linesOf),
    ...toxLines(manifest, "deps"),
    ...[...setupPy.matchAll(/_requires? ?= ?[[{]([^)]{0,4000})/g)].flatMap(([, lists = ""]) =>
      [...lists.matchAll(/["'](\w[\w.<>=!~, -]{0,80})["'](?! ?:)/g)].map((match) => match[1] ?? ""),
    ),
  ];
}
