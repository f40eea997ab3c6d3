import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { groundAt } from "../../src/app/evaluation/ground.js";
import { checkOutOfReach } from "../../src/app/evaluation/out-of-reach.js";
import { withRepository } from "../../src/app/repositories/with-repository.js";
import { sandboxSettings } from "../../src/config/sandbox-settings.js";
import type { FixTask } from "../../src/domain/evaluation.js";
import { grade } from "../../src/evaluation/grading.js";
import { readAnswer } from "../../src/evaluation/hidden-tests.js";
import { ticketSchema } from "../../src/evaluation/task-set.js";
import { readChange } from "../../src/proof/change.js";
import { doesNothing } from "../support/evaluation-controls.js";
import { type EvaluationScene, evaluationScene } from "../support/evaluation-scene.js";
import { temporaryFolder } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";

/** Code that a project offers its users, in a folder that looks like one of tests. */
const CODE = "lib/test/add.js";
const TESTS = "add.test.js";
const codeOf = (body: string) => `export const add = (a, b) => ${body};\n`;
const testsOf = (more: string) => `import assert from "node:assert";
import { test } from "node:test";
import { add } from "./${CODE}";
test("zero", () => assert.equal(add(4, 0), 4));
test.skip("expected", () => {});
${more}`;
const FIXED = { [CODE]: codeOf("a + b") };
const IDLE = { "other.js": "export {};\n" };

let scene: EvaluationScene;
let task: FixTask;

beforeAll(async () => {
  scene = await evaluationScene();
  const manifest = `{ "type": "module", "scripts": { "test": "node --test ${TESTS}" } }\n`;
  const files = { "package.json": manifest, [CODE]: codeOf("a - b"), [TESTS]: testsOf("") };
  const { folder, git, commit } = createRepository(files, { folder: join(scene.folder, "shop") });
  const base = git("rev-parse", "HEAD");
  commit({ ...FIXED, [TESTS]: testsOf('test("sum[2 and 3]", () => assert.equal(add(2, 3), 5));\n') }, "Fix add");
  const diff = (path: string) => `${git("diff", base, "HEAD", "--", path)}\n`;
  task = {
    ...{ type: "fix", id: "shop-1", repo: folder, language: "javascript", kind: "bug", base, ticketFrom: "given" },
    ticket: ticketSchema.parse({ title: "add subtracts" }),
    fix: { patch: diff(CODE), testPatch: diff(TESTS) },
    testFiles: [TESTS],
    failToPass: [`${TESTS} > sum[2`],
    passToPass: ["zero", "expected"],
  };
});
afterAll(() => scene.close());

function graded(files: Record<string, string>, failToPass = task.failToPass) {
  return withRepository(scene.services, task.repo, async (repository) => {
    const watching = { signal: new AbortController().signal, onProgress() {}, onWarning() {} };
    const ground = await groundAt(scene.services, repository, task.base, watching);
    const changes = Object.entries(files).map(([path, text]) => {
      return { path, mode: "100644", content: Buffer.from(text) } as const;
    });
    const tree = await repository.writeTree(task.base, changes);
    const work = await readChange(repository, ground.project, task.base, tree);
    return grade(ground, { ...task, failToPass }, await readAnswer(ground, task.fix), work);
  });
}

test("a right fix passes, though an id is cut short and a test is skipped on the person's fix too", async () => {
  expect(await graded(FIXED)).toEqual({ outcome: "passed", stillFailing: [], broken: [] });
});

test("the person's patch is not brought in with the tests, whatever its files look like", async () => {
  expect(await graded(IDLE)).toMatchObject({ outcome: "failed", stillFailing: task.failToPass, broken: [] });
});

test("a test that the person's fix passes must not break", async () => {
  expect(await graded({ [CODE]: codeOf("5") })).toMatchObject({ outcome: "failed", broken: ["zero"] });
});

test.each([
  ["zero", "without any fix"],
  ["as another runner names it", "on the person's own fix"],
])("tests that cannot tell the fix from the base give no result (%s)", async (id, why) => {
  expect(await graded(FIXED, [id])).toMatchObject({ outcome: "not_run", detail: expect.stringContaining(why) });
});

test("no attempt is made where the sandbox would show the answers", async () => {
  const link = join(temporaryFolder(), "tools");
  symlinkSync(scene.folder, link);
  const open = await evaluationScene({ settings: `sandbox: { readablePaths: [${JSON.stringify(link)}] }` });
  const refusal = (place: string) => ({
    attempts: [],
    postponed: [{ reason: expect.stringContaining(`in ${place}`) }],
  });
  expect(await open.evaluate([task], doesNothing).finally(() => open.close())).toMatchObject(refusal(task.repo));
  const file = "/usr/src/tasks.json";
  expect(await scene.evaluate([task], doesNothing, { file })).toMatchObject(refusal(file));

  const settings = sandboxSettings.parse({ readablePaths: ["/opt/shop"] });
  await expect(checkOutOfReach(settings, ["/usr/src/app"])).rejects.toThrow("shows /usr");
  await expect(checkOutOfReach(settings, ["/opt"])).rejects.toThrow("shows /opt/shop");
  await checkOutOfReach(settings, ["/opt/shop-2", "https://git.example/opt/shop"]);
});
