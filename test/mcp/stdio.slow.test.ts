import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { mainFile, pullwright } from "../support/command-line.js";
import { fixScene, MODEL } from "../support/fix-scene.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { FIX, following, PLAN, TICKET } from "../support/scripted-fix.js";
import { SHELL_FIX, SHELL_PROJECT } from "../support/shell-project.js";
import { connect } from "./client.js";

const SECRET = "a-plain-phrase-of-the-harness";

async function served(settings: string, mode: "auto" | "legacy") {
  const scene = await fixScene({ files: SHELL_PROJECT, settings, script: following(SHELL_FIX) });
  const env = { ...scene.model.variables, PULLWRIGHT_HOME: scene.home, DEPLOY_TOKEN: SECRET };
  const args = [mainFile(), "mcp", ...MODEL];
  const transport = new StdioClientTransport({ command: process.execPath, args, env, cwd: scene.folder });
  return { ...scene, ...(await connect(transport, mode)) };
}

test("a client searches, edits and proves in a private workspace, under policy and audit", async () => {
  const mcp = await served('policy: { commands: { ask: ["date"] } }', "auto");
  const { call, client } = mcp;
  const { tools } = await client.listTools();
  const tiers = Object.fromEntries(tools.map(({ name, _meta }) => [name, _meta?.["pullwright/tier"]]));
  expect(tiers).toMatchObject({ find_files: 0, read_file: 0, run: 1, edit_file: 1, verify: 1, start_run: 2 });
  expect(Object.keys(tiers).filter((name) => /approve|finish|hand_back/.test(name))).toEqual([]);
  expect(tools.filter((tool) => tool.annotations?.readOnlyHint !== (tiers[tool.name] === 0))).toEqual([]);

  const [found, symbol] = await Promise.all([
    call("find_files", { query: TICKET }),
    call("find_symbol", { name: "add" }),
  ]);
  expect([found.text, symbol.text]).toEqual([
    expect.stringMatching(/^src\/add.js/),
    expect.stringContaining("src/add.js"),
  ]);
  expect(await call("read_file", {})).toEqual({ isError: true, text: expect.stringContaining("path:") });
  await expect(call("approve_run")).rejects.toThrow("There is no tool approve_run");
  expect((await call("verify")).text).toContain("no change to verify");
  expect((await call(FIX.name, FIX.input)).text).toContain("Call plan first");
  expect((await call("plan", { ...PLAN.input, confidence: "low" })).isError).toBe(true);
  expect((await call(FIX.name, FIX.input)).text).toContain("Call plan first");

  for (const { name, input } of SHELL_FIX.slice(0, 3))
    expect(await call(name, input)).toMatchObject({ isError: false });
  expect((await call("search_code", { query: "a + b", path: "src" })).text).toContain("src/add.js");
  expect((await call("write_file", { path: ".github/ci.yml", content: "" })).text).toContain("Blocked by policy");
  expect((await call("run", { command: "date > when" })).text).toContain("needs a person's approval");
  expect((await call("run", { command: `echo "[$DEPLOY_TOKEN] ${SECRET}"` })).text).toMatch(/\[\] \[REDACTED|Blocked/);
  await expect(call("run", { command: "sleep 600" }, { signal: AbortSignal.timeout(500) })).rejects.toThrow();

  const progress: unknown[] = [];
  const proof = await call("verify", {}, { onprogress: ({ message }) => progress.push(message) });
  expect([proof.text, progress.length > 0]).toEqual([expect.stringMatching(/^Verdict: proven/), true]);
  expect((await call("git_diff")).text).toMatch(
    /^src\/add.js \(modified, \+1 -1\), test\/sum.test.js \(added[^,]*, \+1 -0\)\n/,
  );
  await call("run", { command: "mkdir .github && echo 'on: push' > .github/ci.yml" });
  expect((await call("verify")).text).toMatch(/policy objects[\s\S]*\.github\/ci.yml is protected/);
  expect([mcp.git("status", "--porcelain"), mcp.branches()]).toEqual(["", []]);

  writeFiles(mcp.folder, { "notes.txt": "not committed\n" });
  const { workspace } = await mcp.json("open_workspace", { includeUncommitted: true });
  expect((await call("read_file", { path: "notes.txt" })).text).toContain("not committed");
  await call("close_workspace", { workspace });
  expect((await call("git_diff", { workspace })).text).toContain("You have no workspace");

  const head = mcp.commit({ "src/add.js": "export const sum = 1;\n" });
  expect((await call("verify", { base: mcp.first, head })).text).toMatch(/^Verdict: failed/);
  expect((await call("verify", { head })).text).toContain("give both base and head");

  const { stdout } = await mcp.pullwright("audit", "export");
  const rows = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(rows.filter(({ target }) => target === "date > when")).toMatchObject([
    { action: "mcp.run", by: expect.any(String) },
    { detail: { detail: { result: "blocked" } } },
  ]);
  expect(stdout).not.toContain(SECRET);
});

test("a client of the older protocol starts and watches a run, which only a person can approve", async () => {
  const mcp = await served("policy: { approveEveryPlan: true }", "legacy");
  const { runId } = await mcp.json("start_run", { ticket: TICKET });
  const progress: unknown[] = [];
  const waiting = await mcp.json("watch_run", { runId }, { onprogress: ({ message }) => progress.push(message) });
  expect(waiting).toMatchObject({ status: "waiting", next: expect.stringContaining("A person must approve") });
  expect(progress).toContainEqual(expect.stringContaining("Pinned the base"));

  await mcp.pullwright("runs", "approve", runId);
  const done = await mcp.json("watch_run", { runId, after: waiting.after });
  expect(done).toMatchObject({ finalStatus: "ready_for_review", verdict: "proven", branch: mcp.branches()[0] });
  expect(done.steps[0]).toMatch(/^Approved by/);
  expect((await mcp.call("run_diff", { runId })).text).toContain("+export const add = (a, b) => a + b;");
  expect(await mcp.json("start_run", { ticket: TICKET })).toMatchObject({ runId });

  const second = await mcp.json("start_run", { ticket: TICKET, again: true });
  await mcp.json("watch_run", second);
  const revised = await mcp.json("revise_run", { runId: second.runId, text: "Approved. Go ahead." });
  const stillWaiting = await mcp.json("watch_run", revised);
  expect([stillWaiting.branch, stillWaiting.steps[0]]).toEqual([null, expect.stringMatching(/^Answered by/)]);
  expect(await mcp.json("watch_run", await mcp.json("cancel_run", second))).toMatchObject({ finalStatus: "abandoned" });
  expect(await mcp.json("list_runs")).toMatchObject({ runs: [{ runId: second.runId }, { runId }] });
});

test("a message past the limit ends the server with the cause", async () => {
  const ended = await pullwright(["mcp"], { home: temporaryFolder(), input: "x".repeat(10 * 2 ** 20 + 1) });
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining("larger than 10 MB") });
});
