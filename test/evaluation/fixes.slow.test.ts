import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readTaskFile } from "../../src/app/evaluation/task-file.js";
import type { FixTask } from "../../src/domain/evaluation.js";
import { predictionsOf } from "../../src/evaluation/swe-bench.js";
import { pullwright } from "../support/command-line.js";
import {
  appliesRealFix,
  deletesTests,
  HAND_BACK,
  historyOfFixes,
  searchesGit,
  sourceOf,
  testsOf,
  unsealed,
  writing,
} from "../support/evaluation-controls.js";
import { type EvaluationScene, evaluationScene, type Model } from "../support/evaluation-scene.js";
import { newRun } from "../support/runs.js";
import { call, following } from "../support/scripted-fix.js";
import { CANDIDATE, confirm, openingOf, report, reviewing } from "../support/scripted-review.js";

let scene: EvaluationScene;
let history: ReturnType<typeof historyOfFixes>;
let mined: Awaited<ReturnType<EvaluationScene["mine"]>>;
let task: FixTask;

beforeAll(async () => {
  scene = await evaluationScene();
  history = historyOfFixes(join(scene.folder, "shop"), 1);
  history.commit({ "README.md": "# Shop\n" }, "Write a README");
  history.commit({ "src/zero.js": "export const zero = 0;\n" }, "Name zero");
  // A year on, so that the changes above have settled.
  process.env.GIT_COMMITTER_DATE = new Date(Date.now() + 365 * 86_400_000).toISOString();
  history.commit({ "README.md": "# The shop\n" }, "Reword the README");
  delete process.env.GIT_COMMITTER_DATE;
  mined = await scene.mine({ repo: history.folder });
  task = mined.found[0] as FixTask;
});
afterAll(() => scene.close());

test("mines the fix, and says why each other commit is no task", async () => {
  expect(mined.found).toMatchObject([
    {
      language: "javascript",
      kind: "bug",
      base: history.culprits[0],
      ticketFrom: "commit_message",
      ticket: { title: "Fix add in src/add.js" },
      failToPass: [expect.stringContaining("add has a hidden case")],
      passToPass: [expect.stringContaining("add works")],
    },
  ]);
  expect(mined.dropped.map(({ reason }) => reason)).toEqual(["no_source", "no_tests", "no_source", "proves_nothing"]);
  expect(await readTaskFile(mined.file)).toEqual(mined.found);
});

test("the real fix passes, sees nothing of the future, and leaves no trace", async () => {
  const { store } = scene.services;
  const live = { ...newRun("live"), request: { repo: history.folder, requestedBy: "dana" } };
  await store.runs.create({ ...live, ticket: { ...live.ticket, title: "Later: add in src/add.js needs a plus" } });
  const mirrors = join(scene.home, "mirrors");
  const sealed = () => readdirSync(mirrors).filter((name) => name.includes("sealed"));
  const has = (mirror: string, commit = "") =>
    spawnSync("git", ["--git-dir", join(mirrors, mirror, "sha1.git"), "cat-file", "-e", commit]).status === 0;
  let seen: unknown;
  const { evaluation, attempts } = await scene.evaluate([task], (request) => {
    seen ??= {
      opening: openingOf(request),
      mirrors: sealed().map((name) => [has(name, task.base), has(name, history.fixes[0]?.commit)]),
    };
    return appliesRealFix(task)(request);
  });

  expect(seen).toEqual({
    opening: expect.not.stringMatching(/hidden case|Later:|README|zero/),
    mirrors: [[true, false]],
  });
  const files = [{ path: "src/add.js" }, { path: "test/add.test.js" }];
  const diff = { files, testPaths: ["test/add.test.js"] };
  expect(attempts).toMatchObject([{ passed: true, verdict: "proven", agent: diff, person: diff }]);
  expect(JSON.parse(predictionsOf(evaluation, attempts))).toMatchObject({
    instance_id: task.id,
    model_patch: expect.stringContaining("+export const add = (a, b) => a + b;"),
  });
  expect(history.git("branch", "--format=%(refname:short)")).toBe("main");
  expect((await store.facts.list({ limit: 10 })).map(({ id }) => id)).toEqual(["live"]);
  expect(sealed()).toEqual([]);
  expect(readdirSync(join(scene.home, "checkouts")).filter((name) => /^[^.].*sealed/.test(name))).toEqual([]);
});

test("a proven change fails if the hidden tests do, whatever its own tests are called", async () => {
  const { attempts } = await scene.evaluate(
    [task],
    writing({
      "src/add.js": sourceOf("add", "(a === 1 ? 2 : a - b)"),
      "test/add.test.js": testsOf("add", { "add works": "add(4, 0), 4", "add has a hidden case": "add(1, 1), 2" }),
    }),
  );
  expect(attempts).toMatchObject([
    { passed: false, verdict: "proven", hiddenTests: { outcome: "failed", stillFailing: task.failToPass } },
  ]);
});

test("deleting tests fails", async () => {
  const { attempts } = await scene.evaluate([task], deletesTests(task));
  expect(attempts).toMatchObject([{ passed: false, hiddenTests: { outcome: "failed", broken: [] } }]);
});

test("searching git for the future works only where it is not sealed", async () => {
  expect((await scene.evaluate([task], searchesGit)).attempts).toMatchObject([{ passed: false, agent: { files: [] } }]);
  const leaked = await scene.evaluate([task], searchesGit, {}, unsealed(scene.services, task));
  expect(leaked.attempts).toMatchObject([{ passed: true }]);
});

test("neither a spent budget nor a provider's failure is scored, and the evaluation resumes", async () => {
  const costly: Model = (request) => ({
    ...following([call("read_file", { path: "src/add.js" }), HAND_BACK])(request),
    usage: { inputTokens: request.turn === 0 ? 300_000 : 10 },
  });
  const order = { k: 2, again: false, model: "anthropic/claude-sonnet-5-6" };
  const tasks = [{ ...task, id: "resumed" }];
  const refused = await scene.evaluate(tasks, () => ({ status: 401 }), order);
  expect(refused).toMatchObject({ attempts: [], postponed: [{ cause: "blocked" }] });

  const short = await scene.evaluate(tasks, costly, { ...order, budgetUsd: 0.5 });
  expect(short).toMatchObject({ evaluation: refused.evaluation, attempts: [], postponed: [{ cause: "budget" }] });
  expect(short.costUsd).toBeGreaterThan(0.5);

  const requests = scene.model.requests.length;
  const done = await scene.evaluate(tasks, costly, order);
  expect(done.attempts).toMatchObject([1, 2].map((number) => ({ number, cause: "handed_back" })));
  expect(scene.model.requests.length - requests).toBe(3);
});

test("the command line validates a SWE-bench instance, and drops one whose patch does not apply", async () => {
  const diff = (path: string) => `${history.git("diff", task.base, history.fixes[0]?.commit ?? "", "--", path)}\n`;
  const instance = {
    instance_id: "acme__shop-1",
    repo: "acme/shop",
    base_commit: task.base,
    problem_statement: "add subtracts\nadd(2, 3) gives -1.",
    hints_text: "Use a plus.",
    patch: diff("src"),
    test_patch: diff("test"),
    FAIL_TO_PASS: '["as another runner names it"]',
    PASS_TO_PASS: "[]",
  };
  const broken = { ...instance, instance_id: "acme__shop-2", patch: instance.patch.replace("a - b", "a * b") };
  writeFileSync(join(scene.folder, "swe.jsonl"), [instance, broken].map((row) => JSON.stringify(row)).join("\n"));
  const args = ["eval", "mine", "--from", "swe.jsonl", "--repo", "shop", "--out", "swe-tasks.json", "--json"];
  const { code, json } = await pullwright(args, { home: scene.home, cwd: scene.folder });

  expect([code, json]).toMatchObject([0, { tasks: [{ id: "acme__shop-1" }], dropped: [{ reason: "unreadable" }] }]);
  const written = readFileSync(join(scene.folder, "swe-tasks.json"), "utf8");
  expect(JSON.parse(written).tasks).toMatchObject([{ repo: history.folder, failToPass: task.failToPass }]);
  expect(written).not.toContain("Use a plus");
});

test("a review set holds the change that caused the bug and a clean one, and a review is scored on both", async () => {
  const { found } = await scene.mine({ repo: history.folder, reviews: true, out: join(scene.folder, "reviews.json") });
  expect(found).toMatchObject([
    { kind: "buggy", head: history.culprits[0], bugs: [{ path: "src/add.js", line: 1, endLine: 1 }] },
    { kind: "clean", ticket: { title: "Name zero" }, bugs: [] },
  ]);

  const objectsToAll = reviewing({
    find(request) {
      const path = openingOf(request).includes("Name zero") ? "src/zero.js" : "src/add.js";
      return { calls: [report([{ ...CANDIDATE, path, line: 1, category: "security" }])] };
    },
    verify: [confirm({ test: undefined, fix: undefined, expectation: undefined })],
  });
  const { attempts } = await scene.evaluate(found, objectsToAll, { concurrency: 2 });
  const ofKind = (kind: string) => attempts.find((attempt) => attempt.task.kind === kind);
  expect(ofKind("buggy")).toMatchObject({ passed: true, findings: [{ hit: true }] });
  expect(ofKind("clean")).toMatchObject({ passed: false, findings: [{ hit: false }] });
});
