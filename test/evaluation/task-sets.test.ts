import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { readTaskFile, tasksToKeep } from "../../src/app/evaluation/task-file.js";
import { PullwrightError } from "../../src/domain/errors.js";
import { proseOf } from "../../src/evaluation/mining/candidates.js";
import { Purse } from "../../src/evaluation/purse.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";

const COMMIT = "a".repeat(40);
const TASK = {
  type: "fix",
  id: "one",
  repo: "https://git.example/acme/shop",
  base: COMMIT,
  ticket: { title: "Größe is wrong", body: "Seen<!-- hidden --> here" },
  fix: { commit: COMMIT },
  failToPass: ["t"],
};
const INSTANCE = {
  instance_id: "acme__shop-1",
  repo: "acme/shop",
  base_commit: COMMIT,
  problem_statement: "Crash on start\r\nIt fails.",
  patch: "+++ b/shop/a.py\n",
  test_patch: "+++ b/tests/test_a.py\n",
  FAIL_TO_PASS: '["tests/test_a.py::test_b"]',
  PASS_TO_PASS: [],
};
const setOf = (...tasks: object[]) => JSON.stringify({ version: 1, tasks }, null, 2);

function read(content: string | Uint8Array, folder = temporaryFolder()) {
  writeFiles(folder, { set: content });
  return readTaskFile(join(folder, "set"));
}

test("reads a set however it was saved", async () => {
  const text = setOf(TASK);
  const tasks = await read(text);
  expect(tasks).toMatchObject([{ kind: "other", ticket: { title: "Größe is wrong", body: "Seen here" } }]);
  const forms = [
    `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    Buffer.from(`\uFEFF${text}`, "utf16le"),
    stringify(JSON.parse(text)),
  ];
  for (const form of forms) expect(await read(form)).toEqual(tasks);
});

test("finds a repository beside the file", async () => {
  const folder = temporaryFolder();
  expect(await read(setOf({ ...TASK, repo: "shop" }), folder)).toMatchObject([{ repo: join(folder, "shop") }]);
});

test("reads SWE-bench's instances as JSON Lines or a list", async () => {
  const rows = [INSTANCE, { ...INSTANCE, instance_id: "acme__shop-2" }];
  const tasks = await read(`${rows.map((row) => JSON.stringify(row)).join("\r\n")}\r\n`);
  expect(tasks[0]).toMatchObject({
    repo: "https://github.com/acme/shop",
    language: "python",
    kind: "bug",
    ticket: { title: "Crash on start", body: "It fails." },
    testFiles: ["tests/test_a.py"],
    failToPass: ["tests/test_a.py::test_b"],
  });
  expect(await read(JSON.stringify(rows))).toEqual(tasks);
  expect(await read(JSON.stringify(INSTANCE))).toEqual(tasks.slice(0, 1));
});

test.each([
  [setOf(TASK, TASK), "has the task one twice"],
  [setOf({ ...TASK, base: "main" }), "tasks.0.base: Give a commit's full id"],
  [setOf({ ...TASK, failToPass: [] }), "doing nothing would pass"],
  [JSON.stringify({ ...INSTANCE, FAIL_TO_PASS: "[]" }), "doing nothing would pass"],
  ['{ "version": 2 }', "newer Pullwright"],
  [`${JSON.stringify(INSTANCE)}\n{ "instance_id": `, "on line 2"],
  ["PAR1\0\0\u0015\u0004abc", "Parquet"],
])("refuses a wrong set with its cause (%#)", async (content, cause) => {
  await expect(read(content)).rejects.toThrow(cause);
});

test("mining does not write over a file of another format", async () => {
  const folder = temporaryFolder();
  await read(JSON.stringify(INSTANCE), folder);
  await expect(tasksToKeep(join(folder, "set"))).rejects.toThrow("is not a task set in JSON");
});

test("any value in any field gives tasks or an explained refusal", async () => {
  const folder = temporaryFolder();
  const change = (row: object) =>
    fc.tuple(fc.constantFrom(...Object.keys(row)), fc.jsonValue()).map(([key, value]) => ({ ...row, [key]: value }));
  const files = fc.oneof(
    change(TASK).map((task) => setOf(task)),
    change(INSTANCE).map((row) => JSON.stringify(row)),
    fc.string(),
  );
  await fc.assert(
    fc.asyncProperty(files, async (content) => {
      const outcome = await read(content, folder).catch((error: unknown) => error);
      return Array.isArray(outcome) || outcome instanceof PullwrightError;
    }),
    { seed: 1, numRuns: 150 },
  );
});

test.each([
  ["Merge pull request #7 from a/b\n\nFix x\n\nFix x\n\nWhy.\n\nSigned-off-by: A <a@b>", "Fix x\n\nWhy."],
  ["Merge pull request 'Fix x' (#7) from fix into main\n\nReviewed-on: https://git.example/7", "Fix x"],
  ["Merge commit from fork\n\n* Fix x", "Fix x"],
  ["Merged PR 7: Fix x", "Fix x"],
  ["Merge branch 'fix' into 'main'\n\nFix x\n\nSee merge request a/b!7", "Fix x"],
  ["Merge in place when lists are sorted", "Merge in place when lists are sorted"],
])("takes the prose out of a commit's message (%#)", (message, prose) => {
  expect(proseOf(message)).toBe(prose);
});

test("runs side by side never spend more than the purse holds, and none is cut short while money remains", async () => {
  const costs = fc.array(fc.integer({ min: 0, max: 20 }), { maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 100 }), costs, async (budget, wanted) => {
      const purse = new Purse(budget);
      let total = 0;
      const run = (cost: number) => {
        let spent = 0;
        const work = async (usd: number) => {
          if (usd < 20) expect(usd).toBe(budget - total);
          await Promise.resolve();
          spent = Math.min(cost, usd);
          total += spent;
        };
        return purse.lend(20, work, async () => spent);
      };
      await Promise.all(wanted.map(run));
      expect(total).toBeLessThanOrEqual(budget);
    }),
    { seed: 1 },
  );
});
