import { request } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { fixScene, MODEL } from "../support/fix-scene.js";
import { writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { following, TICKET } from "../support/scripted-fix.js";
import { SHELL_FIX, SHELL_PROJECT } from "../support/shell-project.js";
import { connect } from "./client.js";

const variables = { BOT: "the-operators-token-0123456789", READER: "the-viewers-token-0123456789" };
const tokens = { bot: { variable: "BOT", role: "operator" }, reader: { variable: "READER", role: "viewer" } };

function statusOf(
  url: string,
  headers: Record<string, string>,
  body = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}',
) {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", agent: false, headers: { ...usual, ...headers } }, (answer) =>
      resolve(answer.resume().statusCode),
    )
      .on("error", reject)
      .end(body);
  });
}

test("over HTTP, tokens decide who may do what, and only in the repositories that are served", async () => {
  const scene = await fixScene({ files: SHELL_PROJECT, script: following(SHELL_FIX) });
  const open = await scene.pullwright("mcp", "--http", "--port", "0");
  expect([open.code, open.stderr]).toEqual([2, expect.stringContaining("needs tokens")]);

  writeFiles(scene.home, { "config.yml": JSON.stringify({ server: { tokens, repositories: [scene.folder] } }) });
  const other = createRepository({ "private.txt": "Not served.\n" });
  const args = ["mcp", "--http", "--port", "0", "--allow-host", "mcp.test", "--json", ...MODEL];
  const server = scene.start(args, { variables, cwd: other.folder });
  onTestFinished(() => void server.child.kill("SIGKILL"));
  const { url } = await vi.waitFor(() => JSON.parse(server.output.stdout), { timeout: 60_000 });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);

  const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
  const own = bearer(variables.BOT);
  const tries = [{}, bearer("wrong"), { ...own, origin: "http://page.test" }, { ...own, host: "page.test" }];
  expect(await Promise.all(tries.map((headers) => statusOf(url, headers)))).toEqual([401, 401, 403, 403]);
  expect(await statusOf(url, { ...own, host: "mcp.test" })).toBe(200);
  expect(await statusOf(url, { ...own, "content-length": "2000000" })).toBe(413);
  expect([await statusOf(url, own, "{"), await statusOf(url, own, "[]")]).toEqual([400, 400]);

  const as = (token: string, mode?: "legacy") =>
    connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: bearer(token) } }), mode);
  const [bot, reader] = [await as(variables.BOT), await as(variables.READER, "legacy")];
  const { tools } = await reader.client.listTools();
  expect(new Set(tools.map(({ _meta }) => _meta?.["pullwright/tier"]))).toEqual(new Set([0]));
  expect((await reader.call("read_file", { path: "src/add.js" })).text).toContain("a - b");
  expect(await reader.call("run", { command: "ls" })).toEqual({
    isError: true,
    text: expect.stringContaining("viewer"),
  });
  expect((await reader.call("open_workspace", { base: "main" })).text).toContain("Only an operator");

  const { workspace } = await bot.json("open_workspace");
  expect((await reader.call("git_diff", { workspace })).text).toContain("You have no workspace");
  for (const name of ["open_workspace", "list_runs", "start_run", "verify"]) {
    const { text } = await bot.call(name, { repo: other.folder, ticket: TICKET, base: "main", head: "main" });
    expect(text).toContain("does not work on this repository");
  }
  expect((await bot.call("open_workspace", { includeUncommitted: true })).isError).toBe(true);
  expect((await bot.call("start_run", { ticket: "SHOP-1" })).text).toContain("not read from its tracker");
  expect((await bot.call("run", { command: "unlisted-program" })).text).toContain("needs a person's approval");
  await expect(bot.call("run", { command: "sleep 600" }, { signal: AbortSignal.timeout(500) })).rejects.toThrow();
  expect((await bot.call("run", { command: "ls src" })).text).toBe("Exit code 0\nadd.js");

  const started = await bot.json("start_run", { ticket: TICKET });
  const progress: unknown[] = [];
  const done = await reader.json("watch_run", started, { onprogress: ({ message }) => progress.push(message) });
  expect(done).toMatchObject({ finalStatus: "ready_for_review", verdict: "proven" });
  expect(progress).toContainEqual(expect.stringMatching(/^Proof: proven/));

  const local = await scene.start(["run", "Improve things", "--json", ...MODEL], { cwd: other.folder }).ended;
  expect((await bot.call("run_diff", { runId: local.json.runId })).text).toContain("There is no run");

  const lastCall = bot.call("run", { command: "sleep 600" });
  await bot.call("list_runs");
  server.child.kill("SIGTERM");
  expect((await lastCall).text).toBe("The server is stopping.");
  expect(await server.ended).toMatchObject({ code: 0, stderr: "" });
  const { stdout } = await scene.pullwright("audit", "export", "--format", "csv");
  expect(stdout).toMatch(/reader,mcp\.run,ls/);
  expect(stdout).toMatch(/bot,mcp\.start_run/);
});
