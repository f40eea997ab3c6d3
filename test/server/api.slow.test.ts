import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { LIMITS } from "../../src/app/requests/limits.js";
import { serverSettings } from "../../src/config/server-settings.js";
import { createApp } from "../../src/server/app.js";
import type { ServerParts } from "../../src/server/parts.js";
import { type FakeAnthropic, startFakeAnthropic } from "../support/fake-anthropic.js";
import { makeFolder, removeFolder, writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { BUGGY_PROJECT, call, following, HONEST_FIX, TICKET } from "../support/scripted-fix.js";
import { type Served, startServe } from "../support/served.js";

const NAMES = ["ana", "ben", "wall", "busy"] as const;
type Name = (typeof NAMES)[number];
const tokenOf = (name: Name) => `${name}-token-only-for-tests`;
const RATE = 150;
const OPEN = /openapi|auth\/(?:session|login|callback)/;

const home = makeFolder();
const [repo, unserved] = ["shop", "other"].map(
  (name) => createRepository(BUGGY_PROJECT, { folder: join(home, name) }).folder,
) as [string, string];
let model: FakeAnthropic;
let server: Served;
let document: { openapi: string; paths: Record<string, Record<string, unknown>> };
const ajv = new Ajv2020({ strict: false });

beforeAll(async () => {
  const [fixing, asking] = [following(HONEST_FIX), following([call("hand_back", { reason: "Which numbers?" })])];
  model = await startFakeAnthropic((request) => {
    const opening = JSON.stringify(request.body.messages[0]);
    return opening.includes("STALL") ? { fault: "stall" } : (opening.includes("ASK") ? asking : fixing)(request);
  });
  const role = (name: Name) => (name === "wall" ? "viewer" : "operator");
  const tokens = Object.fromEntries(NAMES.map((name) => [name, { variable: `TOKEN_${name}`, role: role(name) }]));
  const settings = {
    server: { tokens, repositories: [repo], requestsPerMinute: RATE },
    service: { shutdownSeconds: 0 },
    budget: { usd: 5 },
    policy: { approveEveryPlan: true, separateApprover: true },
  };
  writeFiles(home, { "config.yml": JSON.stringify(settings) });
  const variables = Object.fromEntries(NAMES.map((name) => [`TOKEN_${name}`, tokenOf(name)]));
  server = await startServe({ home, variables: { ...model.variables, ...variables } });
  document = (await (await fetch(`${server.url}/api/v1/openapi.json`)).json()) as typeof document;
  ajv.addSchema(document, "api");
});

afterAll(async () => {
  await server?.stop();
  await model?.close();
  removeFolder(home);
});

function send(by: Name | undefined, method: string, path: string, init: RequestInit = {}) {
  const headers = { ...(by && { authorization: `Bearer ${tokenOf(by)}` }), ...init.headers };
  return fetch(`${server.url}/api/v1${path}`, { ...init, method, headers });
}

function expectAsDocumented(value: unknown, method: string, path: string, ...below: string[]) {
  const template = `/api/v1${path.replace(/\?.*/, "").replace(/^\/(?!auth)(\w+)\/\w+/, "/$1/{id}")}`;
  const steps = ["paths", template, method.toLowerCase(), "responses", ...below];
  const pointer = steps.map((step) => encodeURIComponent(step.replaceAll("/", "~1"))).join("/");
  expect(ajv.validate({ $ref: `api#/${pointer}` }, value) || ajv.errors).toBe(true);
}

/** Every answer is held to the document. */
async function api(by: Name | undefined, method: string, path: string, sent?: unknown) {
  const response = await send(by, method, path, { body: typeof sent === "string" ? sent : JSON.stringify(sent) });
  const body = JSON.parse(await response.text());
  expectAsDocumented(body, method, path, response.ok ? "200" : "default", "content", "application/json", "schema");
  return { status: response.status, headers: response.headers, body };
}

async function events(runId: string, after = 0, headers = {}) {
  const path = `/runs/${runId}/events?after=${after}`;
  const messages: EventSourceMessage[] = [];
  const text = await (await send("wall", "GET", path, { headers })).text();
  createParser({ onEvent: (message) => messages.push(message) }).feed(text);
  const parsed = messages.map((message) => ({ ...message, data: JSON.parse(message.data) }));
  for (const each of parsed)
    expectAsDocumented(each, "GET", path, "200", "content", "text/event-stream", "x-itemSchema");
  expect(parsed.at(-1)?.event).toBe("rest");
  return parsed.flatMap(({ event, data }) => (event === "entry" ? data : []));
}

test("the document has every route of the API, and refuses a wrong answer", async () => {
  const { routes } = createApp({ settings: serverSettings.parse({}) } as ServerParts);
  const real = routes.filter(
    ({ method, path }) => method !== "ALL" && !/^\/(webhooks\/|(metrics|healthz)$)/.test(path),
  );
  const documented = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace("{id}", ":id")}`),
  );
  expect(documented.sort()).toEqual(real.map(({ method, path }) => `${method} ${path}`).sort());
  expect(document.openapi).toBe("3.1.0");
  expect(() =>
    expectAsDocumented({ runId: 1 }, "GET", "/runs/a", "200", "content", "application/json", "schema"),
  ).toThrow();
  expect(await (await fetch(`${server.url}/healthz`)).text()).toBe("ok\n");
  expect((await api("wall", "GET", "/health")).body).toEqual({ queued: 0, running: 0, paused: [], pollFailures: [] });
});

test("every other route needs a token, and every write an operator's", async () => {
  for (const [template, methods] of Object.entries(document.paths).filter(([path]) => !OPEN.test(path))) {
    const path = template.replace("/api/v1", "").replace("{id}", "abc");
    for (const method of Object.keys(methods).map((name) => name.toUpperCase())) {
      expect([path, (await api(undefined, method, path)).status]).toEqual([path, 401]);
      if (method === "POST" && path !== "/auth/logout")
        expect([path, (await api("wall", method, path)).status]).toEqual([path, 403]);
    }
  }
});

test("a caller stays within what the operator serves, pays for and has approved", async () => {
  const refused: [object | string, number, RegExp][] = [
    [{ repo: unserved }, 403, /does not work on this repository/],
    [{ repo: `${repo}/../other` }, 403, /does not work on this repository/],
    [{ repo: `file://${unserved}` }, 403, /does not work on this repository/],
    [{ repo: `${model.url}/acme/shop.git` }, 403, /does not work on this repository/],
    [{ repo: undefined }, 400, /No repository/],
    [{ ticket: `${model.url}/acme/shop/issues/1` }, 403, /does not work on this ticket/],
    [{ budgetUsd: 5.01 }, 403, /at most \$5/],
    [{ model: "anthropic/a-dearer-one" }, 403, /does not offer this model/],
    [{ includeUncommitted: true }, 400, /includeUncommitted/],
    [{ requestedBy: "ben" }, 400, /requestedBy/],
    [{ base: "--all" }, 400, /base/],
    [{ base: "no-such-branch" }, 400, /no-such-branch/],
    [{ ticket: " " }, 400, /is empty/],
    [{ ticket: { title: "<!-- unseen -->" } }, 400, /no title/],
    [{ ticket: "x".repeat(600_000) }, 413, /512 KB/],
    [{ ticket: "x".repeat(LIMITS.requestBytes) }, 413, /1 MB/],
    ["{", 400, /not JSON/],
  ];
  for (const [change, status, cause] of refused) {
    const sent = typeof change === "string" ? change : { ticket: TICKET, repo, ...change };
    const answer = await api("ana", "POST", "/runs", sent);
    expect([answer.status, answer.body.error.message]).toEqual([status, expect.stringMatching(cause)]);
  }
  expect((await api("wall", "GET", "/runs")).body).toEqual({ runs: [], next: null });
  expect((await api("wall", "GET", "/runs/ffff")).status).toBe(404);
  expect((await api("wall", "GET", "/runs?limit=101")).status).toBe(400);
  expect(model.requests).toEqual([]);
});

test("a run is started, followed, approved by another and read, under its tokens' names", async () => {
  const order = { ticket: { title: "add subtracts", body: `${TICKET}<!-- unseen -->` }, repo, budgetUsd: 5 };
  const { body: started } = await api("ana", "POST", "/runs", order);
  const { runId } = started.run;
  const before = await events(runId);
  expect(before.at(-1).type).toBe("approval_requested");
  expect(JSON.stringify(model.requests[0]?.body)).not.toContain("unseen");
  expect((await api("ben", "POST", "/runs", order)).body).toMatchObject({ created: false, run: { runId } });
  expect((await api("ana", "POST", `/runs/${runId}/approve`)).status).toBe(409);

  const { body: approved } = await api("ben", "POST", `/runs/${runId.slice(0, 6)}/approve`);
  const after = await events(runId, approved.after);

  const all = await events(runId);
  expect([started.created, [...before, ...after]]).toEqual([true, all]);
  expect(await events(runId, 0, { "last-event-id": String(all.length - 1) })).toEqual(all.slice(-1));
  expect(after.find(({ type }) => type === "signal_received").signal).toMatchObject({ type: "approve", by: "ben" });
  const { body: record } = await api("wall", "GET", `/runs/${runId}`);
  expect(record).toMatchObject({ finalStatus: "ready_for_review", proof: { verdict: "proven" } });
  expect((await api("wall", "GET", `/runs/${runId}/diff`)).body.diff).toContain("a + b");
  expect((await api("wall", "GET", "/runs?records=true")).body.runs).toMatchObject([{ requestedBy: "ana", record }]);
});

test("a hand-back is answered, resumed and cancelled, and the list comes in pages", async () => {
  const { runId } = (await api("ana", "POST", "/runs", { ticket: `ASK ${TICKET}`, repo })).body.run;
  await events(runId);
  const steer = async (verb: string, body?: object) => {
    const { after } = (await api("ben", "POST", `/runs/${runId}/${verb}`, body)).body;
    return (await events(runId, after)).find(({ type }) => type === "signal_received").signal;
  };

  expect(await steer("revise", { text: "Whole ones." })).toEqual({ type: "revise", by: "ben", text: "Whole ones." });
  expect(model.requests.at(-1)?.lastText).toContain("Whole ones.");
  expect(await steer("resume")).toEqual({ type: "retry", by: "ben" });
  expect(await steer("cancel")).toEqual({ type: "cancel", by: "ben" });
  expect((await api("ben", "POST", `/runs/${runId}/revise`, { text: "More." })).status).toBe(409);

  const { body: first } = await api("wall", "GET", "/runs?limit=1");
  expect(first).toMatchObject({ runs: [{ runId, finalStatus: "abandoned" }], next: runId });
  const { body: second } = await api("wall", "GET", `/runs?limit=1&before=${first.next}`);
  expect(second).toMatchObject({ runs: [{ title: "add subtracts" }], next: null });
});

test("one token's streams and requests are limited, and no other's", async () => {
  const { runId } = (await api("ana", "POST", "/runs", { ticket: `STALL ${TICKET}`, repo })).body.run;
  const path = `/runs/${runId}/events`;
  const streams = await Promise.all(Array.from({ length: LIMITS.streamsPerCaller }, () => send("busy", "GET", path)));
  expect(streams.filter(({ ok }) => !ok)).toEqual([]);
  expect((await api("busy", "GET", path)).body.error.message).toMatch(/100 streams open/);
  await streams.pop()?.body?.cancel();
  await vi.waitUntil(async () => (await send("busy", "GET", path)).ok, { timeout: 60_000, interval: 500 });

  // Twice the rate passes it even across the end of a minute.
  let answer = await api("busy", "GET", "/health");
  for (let sent = 0; sent <= 2 * RATE && answer.status === 200; sent++) answer = await api("busy", "GET", "/health");
  expect([answer.status, answer.body.error.kind]).toEqual([429, "rate_limited"]);
  expect(Number(answer.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await api("ben", "GET", "/health")).status).toBe(200);

  const { code, stderr } = await server.stop();
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Stopped\.\n$/)]);
  expect(await streams[0]?.text()).not.toContain("event: rest");
  expect(stderr).not.toContain("only-for-tests");
});
