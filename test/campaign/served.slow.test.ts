import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import type { Services } from "../../src/app/services.js";
import { installationSettings } from "../../src/config/settings-files.js";
import { type RunningServer, startServer } from "../../src/server/server.js";
import { flawsOf, openPage, startBrowser } from "../support/browser.js";
import { pullwright } from "../support/command-line.js";
import { filesOf, MIGRATION } from "../support/estate.js";
import { serveJson } from "../support/fake-model-server.js";
import { makeFolder, removeFolder, writeFiles } from "../support/folders.js";
import { MADE_UP_SECRETS } from "../support/made-up-secrets.js";
import { createRepository } from "../support/repositories.js";

const home = makeFolder();
const [odd, plain, unserved] = (["odd", "plain", "done"] as const).map((kind) =>
  createRepository(filesOf(kind), { folder: join(home, kind) }),
) as [Repository, Repository, Repository];
type Repository = ReturnType<typeof createRepository>;
const TOKENS = { ana: "ana-token-only-for-tests", wall: "wall-token-only-for-tests" };
const FILE = {
  ...MIGRATION,
  instructions: undefined,
  model: undefined,
  title: "<b>Move</b> to new_log",
  pilot: 1,
  repositories: [odd.folder, plain.folder],
};
const notifications: string[] = [];
let chat: Awaited<ReturnType<typeof serveJson>>;
let services: Services;
let server: RunningServer;

beforeAll(async () => {
  chat = await serveJson(({ body }, response) => void response.end(String(notifications.push(JSON.stringify(body)))));
  const tokens = { ana: { variable: "ANA", role: "operator" }, wall: { variable: "WALL", role: "viewer" } };
  const service = { pollSeconds: 0.1, shutdownSeconds: 0, notifications: [{ kind: "slack", urlVariable: "CHAT" }] };
  writeFiles(home, {
    "config.yml": JSON.stringify({ server: { tokens, port: 0, repositories: FILE.repositories }, service }),
  });
  const variables = { ...process.env, PULLWRIGHT_HOME: home, ANA: TOKENS.ana, WALL: TOKENS.wall, CHAT: chat.url };
  services = await composeServices({ variables });
  server = await startServer(services, {
    settings: installationSettings(services.operator).server,
    localUser: "",
    log() {},
  });
});

afterAll(async () => {
  await server?.stop();
  await Promise.all([services?.close(), chat?.close()]);
  removeFolder(home);
});

async function ask(by: keyof typeof TOKENS, path: string, body?: object) {
  const headers = { authorization: `Bearer ${TOKENS[by]}`, "content-type": "application/json" };
  const response = await fetch(`${server.url}/api/v1${path}`, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
  });
  return { code: response.status, ...((await response.json()) as object) };
}
const start = (changes: object = {}, by: keyof typeof TOKENS = "ana") =>
  ask(by, "/campaigns", { yaml: JSON.stringify({ ...FILE, ...changes }) });
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 300_000, interval: 500 });

test("the API takes only what an operator may ask for, and stores nothing else", async () => {
  expect(await start({}, "wall")).toMatchObject({ code: 403 });
  expect(await start({ repositories: [unserved.folder] })).toMatchObject({ code: 403 });
  expect(await start({ model: "openai/dear" })).toMatchObject({ code: 403 });
  expect(await start({ budget: { usdPerRepository: 99 } })).toMatchObject({ code: 403 });
  expect(await start({ budget: { usd: 1, usdPerRepository: 99 } })).toMatchObject({ code: 403 });
  expect(await start({ codemod: MADE_UP_SECRETS.github.line })).toMatchObject({
    code: 400,
    error: { message: "The campaign holds a secret." },
  });
  expect(await ask("ana", "/campaigns/new-log/pause", {})).toMatchObject({ code: 404 });
  expect(await ask("wall", "/campaigns")).toEqual({ code: 200, campaigns: [] });
});

test("a dry run at the server prints diffs and an estimate, and publishes nothing", async () => {
  writeFiles(home, { "dry.yml": JSON.stringify({ ...FILE, repositories: [plain.folder] }) });
  const variables = { PULLWRIGHT_TOKEN: TOKENS.ana };
  const { stdout, code } = await pullwright(["campaign", "run", "dry.yml", "--dry-run", "--server", server.url], {
    home,
    variables,
  });
  expect(stdout).toMatch(/\+new_log info "hello"[\s\S]*About 0 of 1 would need the agent/);
  expect([code, plain.git("branch", "--list", "pullwright/*")]).toEqual([0, ""]);
});

test("the service halts at a failed pilot and says so, and a person resumes it from the dashboard", async () => {
  expect(await start()).toMatchObject({ code: 200, served: true });
  await eventually(() => expect(notifications.join()).toContain("1 of 1 failed in the pilot"));

  const browser = await startBrowser();
  onTestFinished(() => browser.close());
  const { page, errors } = await openPage(browser, { viewport: { width: 390, height: 800 } });
  await page.addInitScript(`sessionStorage.setItem("pullwright-token", "${TOKENS.ana}")`);
  await page.goto(`${server.url}/campaigns`);
  await page.getByRole("link", { name: FILE.title, exact: true }).click();
  await page.getByRole("link", { name: "The codemod failed" }).waitFor();
  expect(await flawsOf(page)).toEqual([]);
  await page.getByRole("button", { name: "Resume" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();

  await eventually(async () =>
    expect(await ask("wall", "/campaigns/new-log")).toMatchObject({
      status: "finished",
      maySteer: false,
      counts: { ready: 1, failed: 1 },
    }),
  );
  expect(plain.git("show", "pullwright/campaign/new-log:src/greet.sh")).toContain("new_log info");
  expect(errors).toEqual([]);
});
