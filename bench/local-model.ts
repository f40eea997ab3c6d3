import { cpSync, existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { launch } from "../test/support/command-line.js";
import { type Files, makeFolder, writeFiles } from "../test/support/folders.js";
import { createRepository } from "../test/support/repositories.js";
import type { Figure } from "./figure.js";
import { filesOf, TINY_TASKS } from "./tiny-tasks.js";

const EXAMPLE = fileURLToPath(new URL("../examples/invoice/", import.meta.url));
const TRIES = 3;
const EXAMPLE_TESTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { instalments } from "../src/instalments.js";

test("adds up, with the larger ones first", () => {
  assert.deepEqual(instalments(10000, 3), [3334, 3333, 3333]);
  assert.deepEqual(instalments(20000, 3), [6667, 6667, 6666]);
  assert.deepEqual(instalments(2, 4), [1, 1, 0, 0]);
});
`;

function taskIn(folder: string, labels: object, ticket: object, files: { base: Files; fix: Files }) {
  const { first, commit } = createRepository(files.base, { folder });
  const fix = { commit: commit(files.fix, "Fix it") };
  // `eval mine --from` finds the tests that really fail before the fix.
  return { type: "fix", kind: "bug", ...labels, repo: folder, base: first, ticket, fix, failToPass: ["unknown"] };
}

function exampleTask(folder: string) {
  cpSync(join(EXAMPLE, "repository"), folder, { recursive: true });
  const [title = "", ...body] = readFileSync(join(EXAMPLE, "ticket.md"), "utf8").slice("# ".length).split("\n");
  const source = readFileSync(join(folder, "src/instalments.js"), "utf8")
    .replace("Math.round", "Math.floor")
    .replace("() => each", "(_, index) => each + Number(index < cents % count)");
  const fix = { "src/instalments.js": source, "test/remainder.test.js": EXAMPLE_TESTS };
  return taskIn(folder, { id: "example", language: "javascript" }, { title, body: body.join("\n") }, { base: {}, fix });
}

/** A real model's rate on the README's example and ten tiny tasks. Given the same folder again, it resumes. */
export default async function localModel([file, given]: readonly string[]): Promise<Figure[]> {
  if (!file) throw new Error("Usage: npm run bench -- local-model FILE.gguf [STATE_FOLDER]");
  const home = given ? resolve(given) : makeFolder();
  console.error(`The state is kept in ${home}`);
  async function pullwright(...args: string[]) {
    const { child, ended } = launch(args, { home, variables: { LLAMA_ARG_CACHE_RAM: "1024" } });
    child.stderr.pipe(process.stderr);
    const result = await ended;
    if (result.code !== 0)
      throw new Error(`pullwright ${args.join(" ")} exited with ${result.code}.\n${result.stdout}`);
    return result;
  }

  if (!existsSync(join(home, "tasks.json"))) {
    const folderOf = (id: string) => join(home, "repositories", id);
    const tiny = TINY_TASKS.map((task) => {
      const { id, language, title, body } = task;
      return taskIn(folderOf(id), { id, language }, { title, body }, filesOf(task));
    });
    writeFiles(home, {
      "written.json": JSON.stringify({ version: 1, tasks: [...tiny, exampleTask(folderOf("example"))] }),
      "config.yml": "proof: { hunkSeconds: 0 }\n",
    });
    await pullwright("eval", "mine", "--from", "written.json", "--out", "tasks.json");
  }
  // One run's tests overlap with another's inference.
  const flags = ["--model", `local/${resolve(file)}`, "-k", `${TRIES}`, "--concurrency", "3", "--json"];
  const run = await pullwright("eval", "run", "tasks.json", ...flags);
  console.log((await pullwright("eval", "report")).stdout);

  const attempts: { taskId: string; passed: boolean; verdict?: string }[] = run.json.attempts;
  const tasks = [...new Set(attempts.map(({ taskId }) => taskId))];
  const proven = attempts.filter(({ verdict }) => verdict === "proven");
  const chosen = tasks.flatMap((id) => proven.find(({ taskId }) => taskId === id) ?? []);
  const passes = (name: string, some: typeof attempts, of = some.length): Figure => ({
    name,
    value: some.filter(({ passed }) => passed).length,
    unit: `of ${of}`,
  });
  return [
    { name: "runs", value: attempts.length, unit: "runs", target: { atLeast: TRIES * (TINY_TASKS.length + 1) } },
    passes("one attempt passes the hidden tests", attempts),
    passes("the first proven of three passes", chosen, tasks.length),
    passes("a proven change passes", proven),
    passes(
      "the README's example passes",
      attempts.filter(({ taskId }) => taskId === "example"),
    ),
  ];
}
