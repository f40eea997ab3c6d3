import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pullwright } from "../support/command-line.js";
import { fakeLlama } from "../support/fake-llama.js";
import { fixScene, MODEL } from "../support/fix-scene.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { BUGGY_PROJECT, call, FIXED_SOURCE, following, NEW_TEST, TICKET } from "../support/scripted-fix.js";

test("with no key the demo is a replay, says so, and is proven", async () => {
  const { code, json, stderr } = await pullwright(["demo", "--json"], { home: temporaryFolder() });
  expect([code, json.proof.verdict, json.costUsd]).toEqual([0, "proven", 0]);
  expect(json.session.model).toMatch(/^replay\//);
  expect(stderr).toContain("This is a REPLAY");
  expect(stderr).not.toContain("\u001B");
});

test("with a key the demo asks that provider", async () => {
  const scene = await fixScene({ script: following([call("hand_back", { reason: "Only looking." })]) });
  const { stderr } = await scene.pullwright("demo");
  expect(stderr).not.toContain("REPLAY");
  expect(scene.model.requests[0]?.lastText).toContain("Instalments do not add up");
});

test("a wrong call or wrong settings exit 2, name the cause and leave no run", async () => {
  const scene = await fixScene();
  const elsewhere = temporaryFolder();
  writeFiles(elsewhere, { "typo.yml": "budget: { dollars: 3 }" });
  const calls: [string[], RegExp][] = [
    [["run"], /ticket/],
    [["run", "missing.md", ...MODEL], /missing\.md does not exist/],
    [["run", "-", ...MODEL], /is empty/],
    [["run", TICKET, "--model", "nobody/nothing"], /nobody/],
    [["run", TICKET, "--budget", "lots"], /number of dollars/],
    [["run", TICKET, "--repo", elsewhere, ...MODEL], /git repository/],
    [["run", TICKET, "--base", "no-such-branch", ...MODEL], /no-such-branch/],
    [["run", TICKET, "--config", join(elsewhere, "typo.yml"), ...MODEL], /dollars/],
    [["runs", "show", "ffff"], /no run "ffff"/],
    [["verify", "--base", "main"], /--head/],
    [["doctor", "--base", "main"], /--base names/],
    [["worker", "--host", "127.0.0.1"], /given a port/],
  ];
  for (const [args, cause] of calls) {
    const { code, json } = await scene.pullwright(...args, "--json");
    expect([args, code, json.error.message]).toEqual([args, 2, expect.stringMatching(cause)]);
  }
  const keyless = await scene.start(["run", TICKET, "--json"], { variables: { ANTHROPIC_API_KEY: "" } }).ended;
  expect([keyless.code, keyless.json.error.message]).toEqual([2, "No model is set."]);
  const variables = { ...fakeLlama().variables, HF_ENDPOINT: scene.model.url };
  const absent = await scene.start(["run", TICKET, "--model", "local/a/b/c.gguf"], { variables }).ended;
  expect([absent.code, absent.stderr]).toEqual([2, expect.stringContaining("answered 404 for c.gguf")]);
  expect((await scene.pullwright("runs", "list", "--json")).json).toEqual([]);
});

test("verify proves from the merge base, as text, Markdown and JSON, with settings from base alone", async () => {
  const scene = await fixScene();
  scene.git("switch", "--quiet", "--create", "fix");
  scene.commit({ "src/add.js": FIXED_SOURCE, "test/sum.test.js": NEW_TEST });
  scene.git("switch", "--quiet", "--create", "wrong", "main");
  scene.commit({ "test/sum.test.js": NEW_TEST, ".pullwright.yml": 'project: { test: "true" }' });
  scene.git("switch", "--quiet", "main");
  scene.commit({ "README.md": "Main has moved on.\n" });
  const verify = (head: string, ...args: string[]) =>
    scene.pullwright("verify", "--base", "main", "--head", head, ...args);

  const { code, json } = await verify("fix", "--json");
  expect([code, json.verdict, json.base.commit]).toEqual([0, "proven", scene.first]);
  expect(json.head.tree).toBe(scene.git("rev-parse", "fix^{tree}"));
  expect((await verify("fix")).stdout).toMatch(/^proven[\s\S]*adds two numbers[\s\S]*Repeat +pullwright verify/);
  expect((await verify("fix", "--markdown")).stdout).toMatch(/^#.*proven/i);
  expect(await verify("wrong", "--json")).toMatchObject({ code: 1, json: { verdict: "failed" } });
  expect(scene.model.requests).toEqual([]);
});

test("init writes settings that load, keeps existing ones, and doctor tells whether a repository is ready", async () => {
  const scene = await fixScene();
  const { json } = await scene.pullwright("init", "--json");
  expect(json.modules).toEqual([expect.objectContaining({ folder: ".", test: expect.stringContaining("test") })]);
  expect(readFileSync(join(scene.home, "config.yml"), "utf8")).toContain("anthropic/");
  scene.commit({});
  expect((await scene.pullwright("init", "--json")).json.files).toMatchObject([{ created: false }, { created: false }]);

  writeFiles(scene.folder, { "AGENTS.md": "Be brief.\n" });
  const ready = await scene.pullwright("doctor", "--repo", ".", "--json");
  expect(ready.json.checks).toContainEqual(expect.objectContaining({ subject: "AGENTS.md", status: "warning" }));
  expect(ready.json.checks.filter(({ status }: { status: string }) => status === "problem")).toEqual([]);

  scene.commit({ "package.json": BUGGY_PROJECT["package.json"].replace("node --test", "no-such-runner") });
  expect(await scene.pullwright("doctor", "--repo", ".")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("no-such-runner"),
  });
  expect(scene.model.requests).toEqual([]);
});
