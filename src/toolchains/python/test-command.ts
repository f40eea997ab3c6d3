import { posix } from "node:path";
import type { Tree } from "../../ports/git.js";
import { makeRecipe } from "../custom/makefile.js";
import { isWithin } from "../folders.js";
import { type ShellStep, type ShellWord, shellSteps } from "../shell-steps.js";
import type { DeclaredCommands } from "../toolchain.js";
import { type Manifest, toxLines } from "./manifest.js";

export interface TestCommand {
  /** `other` is a command that may start either runner, or none. */
  readonly runner: "pytest" | "unittest" | "other";
  readonly line: string;
  /** For pytest: the paths that make up the whole suite. A selection takes their place. */
  readonly targets?: readonly string[];
}

interface Parsed {
  readonly runner: "pytest" | "unittest";
  /** Assignments and the words that start the runner, without `uv run` and its like. */
  readonly start: string;
  readonly arguments: readonly ShellWord[];
}

const WRAPPER = /^(uv|poetry|pdm|pipenv|hatch|rye|coverage|python[\d.]*|(\S*\/)?\.?venv\/bin\/python[\d.]*)$/;
const OTHER_ECOSYSTEM = /^(\.\/)?(node|npm|npx|pnpm|yarn|go|cargo|mvnw?|gradlew?|terraform)$/;
/** Options that say what the suite is. The others tend to need a plugin that only CI installs. */
const SUITE_OPTION = /^(-[mcpoW]|--(ignore|ignore-glob|deselect|import-mode|ds|rootdir|doctest-modules|pyargs))(=|$)/;
const TAKES_VALUE =
  /^(-[mcpoWknr]|--(ignore|ignore-glob|deselect|import-mode|ds|rootdir|confcutdir|basetemp|cov|cov-config|junit-?xml))$/;

export interface TestCommandSources {
  readonly tree: Tree;
  readonly manifest: Manifest;
  readonly declared: DeclaredCommands;
  readonly usesPytest: boolean;
}

/** From the settings, the instructions, tox or a Makefile, then CI. pytest runs unittest's tests too, so it is the default. */
export async function testCommandOf({
  tree,
  manifest,
  declared,
  usesPytest,
}: TestCommandSources): Promise<TestCommand> {
  const { folder } = manifest;
  const paths = await tree.pathsIn(folder);
  const all = await tree.pathsIn(".");
  const exists = (word: string) => {
    const place = posix.join(folder, word).replace(/\/$/, "");
    return (isWithin(folder, place) ? paths : all).some((path) => isWithin(place, path));
  };
  const { test } = declared.settings;
  if (test !== undefined && !OTHER_ECOSYSTEM.test(shellSteps(test)[0]?.words[0]?.value ?? "")) {
    return configuredCommand(test, exists);
  }
  const toxCommands = toxLines(manifest, "commands").map((line) => line.replace(/\{posargs:?([^{}]*)\}/, "$1"));
  const automated = [...toxCommands, ...(await makeRecipe(tree, folder, "test")), ...declared.ci];
  const namesItsSuite = /^testpaths\b/m.test(manifest.text) || exists("pytest.ini");
  const lines = [...declared.instructions, ...(namesItsSuite ? [] : automated)];
  const first = lines.flatMap((line) => (/[$`{]/.test(line) ? [] : (parseLine(line) ?? []))).find(isWholeSuite);
  if (first?.runner === "unittest") return { runner: "unittest", line: lineOf(first.start, first.arguments) };
  if (first) return pytestCommand(first, exists, (option) => SUITE_OPTION.test(option));
  if (exists("manage.py") && !usesPytest) return { runner: "unittest", line: "python manage.py test --noinput" };
  return { runner: "pytest", line: "python -m pytest", targets: [] };
}

function configuredCommand(line: string, exists: (word: string) => boolean): TestCommand {
  const parsed = parseLine(line.replace(/ \{files\}$/, ""));
  if (!parsed || parsed.arguments.some(({ text }) => text.includes("{files}"))) return { runner: "other", line };
  if (parsed.runner === "pytest") return pytestCommand(parsed, exists, () => true);
  return { runner: "unittest", line: lineOf(parsed.start, parsed.arguments) };
}

function parseLine(line: string): Parsed | undefined {
  const [step, ...more] = shellSteps(line);
  return step && more.length === 0 ? parseStep(step) : undefined;
}

function parseStep({ assignments, words }: ShellStep): Parsed | undefined {
  const values = words.map((word) => word.value);
  const position = values.findIndex(
    (value, index) =>
      !/^--(with|group|extra)$/.test(values[index - 1] ?? "") &&
      (/(^|\/)py\.?test$/.test(value) ||
        value === "unittest" ||
        (value.endsWith("manage.py") && values[index + 1] === "test")),
  );
  const program = values[position];
  const isRun =
    position === 0 ||
    (WRAPPER.test(values[0] ?? "") && !values.slice(0, position).some((value) => /^(install|add|pip)$/.test(value)));
  if (program === undefined || !isRun) return undefined;
  const runner = /py\.?test$/.test(program) ? "pytest" : "unittest";
  const start = program.endsWith("manage.py") ? `python ${words[position]?.text}` : `python -m ${runner}`;
  return { runner, start: [...assignments, start].join(" "), arguments: words.slice(position + 1) };
}

/** Instructions also show how to run one file or one test. */
function isWholeSuite(command: Parsed): boolean {
  const narrows = /^(-k|--(lf|last-failed|co|collect-only|version|help|pdb))$|::|^[^-*]*\.py$|\.test_\w|\.Test\w/;
  return !command.arguments.some(({ value }) => narrows.test(value));
}

function pytestCommand(
  command: Parsed,
  exists: (word: string) => boolean,
  keeps: (option: string) => boolean,
): TestCommand {
  const options: ShellWord[] = [];
  const targets: string[] = [];
  let option = "";
  for (const word of command.arguments) {
    const isOption = word.value.startsWith("-");
    const isTarget = !isOption && !TAKES_VALUE.test(option) && (exists(word.value) || word.value.includes("*"));
    if (isTarget) targets.push(word.text);
    else if (keeps(isOption ? word.value : option)) options.push(word);
    option = isOption ? word.value : "";
  }
  return { runner: "pytest", line: lineOf(command.start, options), targets };
}

const lineOf = (start: string, words: readonly ShellWord[]) => [start, ...words.map((word) => word.text)].join(" ");
