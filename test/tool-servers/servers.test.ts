import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler } from "@modelcontextprotocol/server";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { chooseTools } from "../../src/agent/tools/outside-tools.js";
import { composeServices } from "../../src/app/compose/compose.js";
import { urlOf } from "../../src/app/requests/listening.js";
import { diagnoseToolServers } from "../../src/app/setup/diagnose-tool-servers.js";
import { readOperatorFile, readRepositoryFile } from "../../src/config/settings-files.js";
import type { Json } from "../../src/domain/conversation.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { teamServer } from "./team-server.mjs";

const TOKEN = "the-teams-token-0123456789";
const { signal } = new AbortController();
const saved = (settings: object) => Buffer.from(JSON.stringify(settings));

async function overHttp(more: (url: string) => object = () => ({})) {
  const handler = createMcpHandler(() => teamServer());
  const answer = (request: Request) =>
    request.headers.get("authorization") === `Bearer ${TOKEN}`
      ? handler.fetch(request)
      : new Response("", { status: 401 });
  const server = createServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = urlOf(server, "127.0.0.1");
  const home = temporaryFolder();
  writeFiles(home, { "config.yml": saved(more(url)) });
  const services = await composeServices({ variables: { PULLWRIGHT_HOME: home, CI_PAT: TOKEN, OLD: "expired" } });
  onTestFinished(() => services.close());
  return { services, url, server };
}

test("a server that hangs, floods or goes down fails that call, and the next one connects anew", async () => {
  const { services, url, server } = await overHttp();
  const open = async (timeoutSeconds: number) => {
    const opened = await services.toolServer("ci", {
      url,
      tokenVariable: "CI_PAT",
      variables: [],
      tools: {},
      timeoutSeconds,
    });
    onTestFinished(() => opened.close());
    return opened;
  };
  await expect((await open(0.3)).call("hang", {}, signal)).rejects.toMatchObject({ kind: "remote" });
  const ci = await open(60);
  await expect(ci.call("hang", {}, AbortSignal.timeout(200))).rejects.toMatchObject({ name: "TimeoutError" });
  await expect(ci.call("flood", {}, signal)).rejects.toThrow("larger than 10 MB");
  expect(await ci.call("job_log", { job: 7 }, signal)).toMatchObject({ isError: true });
  expect(await ci.call("job_log", { job: "7" }, signal)).toMatchObject({ text: expect.stringContaining("job 7") });
  server.close().closeAllConnections();
  await expect(ci.call("job_log", { job: "7" }, signal)).rejects.toThrow("The MCP server ci failed");
});

test("doctor names what is wrong with each server, and leaves none running", async () => {
  const tools = { job_log: "read" };
  const { services } = await overHttp((url) => ({
    mcpServers: {
      ci: { url, tokenVariable: "CI_PAT", tools: { ...tools, joblog: "read" } },
      stale: { url, tokenVariable: "OLD", tools },
      unset: { url, tokenVariable: "ABSENT", tools },
      mute: { command: ["sh", "-c", "echo $$ >> pids; exec sleep 600"], tools, timeoutSeconds: 0.3 },
    },
    repositories: { "acme/*": { mcpServers: { own: { command: ["sh", "-c", "echo no licence >&2"], tools } } } },
  }));
  const found = (await diagnoseToolServers(services, signal)).map(
    (each) => `${each.subject}, ${each.status}: ${each.detail}`,
  );
  expect(found).toEqual([
    "MCP server ci, ok: The agent gets job_log (read).",
    expect.stringMatching(/ci, problem: joblog/),
    expect.stringMatching(/stale, problem: .*401/),
    expect.stringMatching(/unset, problem: ABSENT/),
    expect.stringMatching(/mute, problem: .*no answer in 0.3 s/),
    expect.stringMatching(/own for acme\/\*, problem: .*no licence/),
  ]);
  const pids = readFileSync(`${services.home}/pids`, "utf8").trim().split("\n");
  for (const pid of pids) expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH");
});

test("only the operator can name a server, in one way, and with no secret in the file", () => {
  const naming = (ci: object) => saved({ mcpServers: { ci: { tools: {}, ...ci } } });
  expect(() => readRepositoryFile(naming({ command: ["sh"] }), ".pullwright.yml")).toThrow("mcpServers");
  expect(() => readOperatorFile(naming({}), "config.yml")).toThrow("either url or command");
  expect(() => readOperatorFile(naming({ url: "https://me:word@ci.test" }), "config.yml")).toThrow("tokenVariable");
  expect(() => readOperatorFile(naming({ command: ["sh"], tools: { a: true } }), "config.yml")).toThrow("tools");
});

test("whatever a server lists, the model gets distinct plain names, fenced descriptions and bounded schemas", () => {
  const listing = fc.record({
    name: fc.stringMatching(/^[a./_]{1,3}(?:x{70})?[ab]$/),
    description: fc.string({ unit: "binary", maxLength: 3000 }),
    inputSchema: fc.dictionary(fc.constantFrom("properties", "anyOf", "type"), fc.jsonValue({ maxDepth: 2 })),
  });
  fc.assert(
    fc.property(fc.uniqueArray(listing, { selector: ({ name }) => name }), (listed) => {
      const named = Object.fromEntries(listed.map(({ name }) => [name, "read" as const]));
      const specs = listed.map((tool) => ({ ...tool, inputSchema: tool.inputSchema as Json }));
      const { tools, problems } = chooseTools("ci", { tools: named, variables: [], timeoutSeconds: 1 }, specs, String);
      expect(new Set(tools.map(({ spec }) => spec.name)).size + problems.length).toBe(listed.length);
      for (const { spec } of tools) {
        expect(spec.name).toMatch(/^ci__[\w-]{1,60}$/);
        expect(spec.description).toMatch(/<(description-\w+)>\n.{0,1000}\n<\/\1>$/s);
        expect(spec.inputSchema).toEqual({ type: "object", properties: expect.any(Object) });
      }
    }),
    { seed: 8 },
  );
});
