import { posix } from "node:path";
import type { Tree } from "../../ports/git.js";
import { defaultRole } from "../file-roles.js";
import type { FileRole } from "../toolchain.js";
import { MAKEFILES, makeRecipe, makeRules } from "./makefile.js";

/** The word in a command's place, or the script that an interpreter is given. */
const STARTED =
  /(?:^|[;&|\n] ?)(?:\w+=\S* )*(?:(?:bash|sh|node|python[\d.]*|ruby|perl|php|lua|tclsh) (?:-\S+ )*)?([\w./-]+)/g;
const DRIVER_NAME = /(^|\/)(run|runner|run[-_]?(all[-_]?)?tests?|test[-_]?runner|harness|ci|build)(\.\w+)?$/i;
export const TEST_NAME = /(^|\/)test[-_][^/]*\.\w+$|[-_.](test|spec)\.\w+$|Test\.\w+$/;
const NAMED_FOR_TESTS = /test|spec|check/i;

/** The repository's own files that start a test command's tests and judge them. */
export interface Drivers {
  roleOf(path: string): FileRole | undefined;
  /** Undefined for a file that is no driver. */
  runnerChanges(path: string, before: string | undefined, after: string | undefined): readonly string[] | undefined;
}

export async function driversOf(tree: Tree, folder: string, command: string): Promise<Drivers> {
  const entries = await tree.entries();
  const words = command.split(/\s+/);
  const recipes = words.includes("make") ? await Promise.all(words.map((word) => makeRecipe(tree, folder, word))) : [];
  const started = [...[command, ...recipes.flat()].join("\n").matchAll(STARTED)]
    .flatMap(([, word = ""]) => (word === "make" ? MAKEFILES : word))
    .map((name) => posix.join(folder, name))
    .filter((path) => entries.has(path));
  const hasOtherTests = (await tree.pathsIn(folder)).some(
    (path) => !started.includes(path) && (defaultRole(path) === "fixture" || NAMED_FOR_TESTS.test(path)),
  );
  const isMakefile = (path: string) => MAKEFILES.includes(posix.basename(path));

  function roleOf(path: string): FileRole | undefined {
    if (!started.includes(path)) return undefined;
    if (isMakefile(path)) return "runner_config";
    // A script with no tests beside it holds them itself.
    const holdsTests = hasOtherTests ? TEST_NAME.test(path) && !DRIVER_NAME.test(path) : NAMED_FOR_TESTS.test(path);
    return holdsTests ? "test" : "runner_config";
  }

  return {
    roleOf,
    runnerChanges(path, before = "", after = "") {
      if (roleOf(path) !== "runner_config") return undefined;
      if (isMakefile(path)) return makefileChanges(command, before, after);
      return before === after ? [] : [`is run by \`${command}\``];
    },
  };
}

/** The recipes of the targets that `command` makes, and of the phony ones that they need. */
function makefileChanges(command: string, before: string, after: string): string[] {
  const [old, current] = [makeRules(before), makeRules(after)];
  const targets = new Set(command.split(/\s+/).filter((word) => old.has(word)));
  for (const target of targets) {
    const needed = old.get(target)?.prerequisites.filter((name) => /^[\w-]*(test|check)[\w-]*$/.test(name)) ?? [];
    for (const name of needed) if (old.has(name)) targets.add(name);
  }
  const weakened = (target: string) =>
    old.get(target)?.recipe.some((line) => !current.get(target)?.recipe.includes(line)) ||
    old.get(target)?.prerequisites.some((name) => !current.get(target)?.prerequisites.includes(name));
  const ignoresErrors = (text: string) => text.match(/^(\.IGNORE|\.ONESHELL|MAKEFLAGS|SHELL)\b.*/gm)?.join();
  return [
    ...[...targets].filter(weakened).map((target) => `changes the recipe of ${target}`),
    ...(ignoresErrors(before) === ignoresErrors(after) ? [] : ["changes how make treats errors"]),
  ];
}
