import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Proof } from "../src/domain/proof.js";
import { makeFolder, removeFolder } from "../test/support/folders.js";
import { createRepository } from "../test/support/repositories.js";
import { type Figure, median } from "./figure.js";

const CLI = fileURLToPath(new URL("../dist/bundle/main.js", import.meta.url));
const ROUNDS = 3;
const FILES = 10;
const TEST_COMMAND = "node --test --test-concurrency=1";

const HEADER = 'const assert = require("node:assert");\nconst { test } = require("node:test");\n';
const source = (expression: string) => `exports.clamp = (value, low, high) => ${expression};\n`;

/** Takes about a second, on the clock, so that the suite is as long on any machine. */
const testFile = (index: number) => `${HEADER}const { clamp } = require("../src/part${index}.js");
test("keeps a value in range ${index}", async () => {
  await new Promise((resolve) => setTimeout(resolve, 900));
  assert.strictEqual(clamp(5, 0, 10), 5);
});
`;

function createProject(folder: string) {
  const parts = Array.from({ length: FILES }, (_, index) => [
    [`src/part${index}.js`, source("Math.max(value, low)")],
    [`test/part${index}.test.js`, testFile(index)],
  ]);
  const manifest = JSON.stringify({ name: "parts", version: "1.0.0", scripts: { test: TEST_COMMAND } });
  const repository = createRepository({ "package.json": manifest, ...Object.fromEntries(parts.flat()) }, { folder });
  const head = repository.commit({
    "src/part0.js": source("Math.min(Math.max(value, low), high)"),
    "test/part0.test.js": `${testFile(0)}test("lowers a high value", () => assert.strictEqual(clamp(11, 0, 10), 10));\n`,
  });
  return { ...repository, head };
}

type Project = ReturnType<typeof createProject>;

function timed(command: string, args: readonly string[], cwd: string, variables: NodeJS.ProcessEnv = {}) {
  const start = performance.now();
  const result = spawnSync(command, args, { cwd, env: { ...process.env, ...variables }, encoding: "utf8" });
  return { ...result, seconds: (performance.now() - start) / 1000 };
}

function verify({ folder, first, head }: Project, home: string, ...flags: string[]): number {
  const args = [CLI, "verify", "--json", "--no-hunks", "--base", first, "--head", head, ...flags];
  const { stdout, stderr, status, seconds } = timed(process.execPath, args, folder, { PULLWRIGHT_HOME: home });
  if (status !== 0 || (JSON.parse(stdout) as Proof).verdict !== "proven") {
    throw new Error(`The benchmark's fix was not proven:\n${stdout}${stderr}`);
  }
  return seconds;
}

/** The runs that this change needs, by the proof's rules and not by its own account, with no sandbox or harness. */
function bareRuns({ folder, git, first, head }: Project): number {
  const changed = "test/part0.test.js";
  const runs = [
    { source: first, tests: first, selection: "", exitCode: 0 },
    { source: head, tests: head, selection: changed, exitCode: 0 },
    { source: head, tests: head, selection: "", exitCode: 0 },
    { source: first, tests: head, selection: changed, exitCode: 1 },
    { source: first, tests: head, selection: `--test-name-pattern=lowers ${changed}`, exitCode: 1 },
    { source: head, tests: first, selection: changed, exitCode: 0 },
  ];
  let total = 0;
  for (const run of runs) {
    git("restore", "--source", run.source, "src");
    git("restore", "--source", run.tests, "test");
    const { status, stdout, seconds } = timed("bash", ["-c", `${TEST_COMMAND} ${run.selection}`], folder);
    if (status !== run.exitCode) throw new Error(`A bare run exited with ${status}:\n${stdout}`);
    total += seconds;
  }
  git("restore", ".");
  return total;
}

export default async function (): Promise<Figure[]> {
  const folder = makeFolder();
  try {
    const project = createProject(join(folder, "repository"));
    const home = join(folder, "home");
    // Warms the mirror and the environment. `--fresh` then keeps those, and drops the stored results.
    verify(project, home);
    const rounds = Array.from({ length: ROUNDS }, () => ({
      bare: bareRuns(project),
      first: verify(project, home, "--fresh"),
      repeat: verify(project, home),
    }));
    const seconds = (name: keyof (typeof rounds)[number]) =>
      `${median(rounds.map((round) => round[name])).toFixed(2)} s`;
    return [
      {
        name: "verify, against the test runs that it needs",
        value: median(rounds.map(({ first, bare }) => first / bare)),
        unit: "x",
        target: { atMost: 1.15 },
        peer: `the bare runs take ${seconds("bare")}, and verify ${seconds("first")}`,
      },
      {
        name: "a repeat, against the first verify",
        value: median(rounds.map(({ repeat, first }) => repeat / first)),
        unit: "x",
        target: { atMost: 0.1 },
        peer: `the first takes ${seconds("first")}, and a repeat ${seconds("repeat")}`,
      },
    ];
  } finally {
    removeFolder(folder);
  }
}
