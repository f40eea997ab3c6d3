import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parseCampaignFile } from "../../src/config/campaign-file.js";
import { openSqliteStore } from "../../src/store/sqlite.js";
import { flawsOf, openPage, startBrowser } from "../support/browser.js";
import { type FakeAnthropic, startFakeAnthropic } from "../support/fake-anthropic.js";
import { makeFolder, removeFolder, writeFiles } from "../support/folders.js";
import { asked, onForge, postedFinding, reviewed, stopped, storeHistory } from "../support/history.js";
import { fixAttempt, storeEvaluation } from "../support/made-up-evaluation.js";
import { CLIENT, startOidcProvider } from "../support/oidc-provider.js";
import { createRepository } from "../support/repositories.js";
import { BUGGY_PROJECT, call, following, PLAN, TICKET } from "../support/scripted-fix.js";
import { type Served, startServe } from "../support/served.js";

const TOKEN = "a-wallboard-token-only-for-tests";
const SECRET_RUN = "5ec2e7";
const PEOPLE = {
  dana: { name: "Dana Lee", preferred_username: "dana", groups: ["shop-team", "payroll-readers"] },
  ben: { name: "Ben Ito", preferred_username: "ben", groups: ["shop-team"] },
  vic: { email: "vic@example.com", groups: ["shop-readers", "unknown"] },
  guest: { name: "A Guest", groups: ["constructor"] },
};

const home = makeFolder();
const [shop, payroll] = ["acme/shop", "hr/payroll"].map(
  (path) => createRepository(BUGGY_PROJECT, { folder: join(home, path) }).folder,
);
let replicas: Served[] = [];
let turn = 0;
/** Gives each request to the next replica, but sends a sign-in's two halves to different ones. */
const balancer = createServer((request, response) => {
  const half = ["/auth/login", "/auth/callback"].findIndex((path) => request.url?.includes(path));
  const { method, headers } = request;
  const onward = forward(
    `${replicas[half < 0 ? turn++ % 2 : half]?.url}${request.url}`,
    { method, headers },
    (answer) => {
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    },
  );
  request.pipe(onward.on("error", () => response.destroy()));
  response.on("close", () => onward.destroy());
});
let url: string;
let provider: Awaited<ReturnType<typeof startOidcProvider>>;
let model: FakeAnthropic;
let browser: Browser;

async function signIn(login: keyof typeof PEOPLE, path = "/") {
  const { page, errors } = await openPage(browser);
  await page.goto(url + path);
  await page.getByRole("link", { name: "Continue with single sign-on" }).click();
  await page.locator("[name=login]").fill(login);
  await page.keyboard.press("Enter");
  await page.waitForURL(`${url}/**`);
  const session = (await page.context().cookies()).find(({ name }) => name === "pullwright-session");
  const api = (route: string, body?: object, headers = {}) =>
    fetch(`${url}/api/v1${route}`, {
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      headers: { cookie: `pullwright-session=${session?.value}`, ...headers },
    });
  return { page, errors, session, api };
}
let dana: Awaited<ReturnType<typeof signIn>>;
let vic: typeof dana;

beforeAll(async () => {
  await once(balancer.listen(0, "127.0.0.1"), "listening");
  url = `http://127.0.0.1:${(balancer.address() as AddressInfo).port}`;
  provider = await startOidcProvider(`${url}/api/v1/auth/callback`, PEOPLE);
  model = await startFakeAnthropic(following([PLAN, call("hand_back", { reason: "That will do." })]));
  const groups = {
    "shop-team": { role: "operator", repositories: ["acme/*"] },
    "shop-readers": { repositories: ["acme/shop"] },
    "payroll-readers": { repositories: ["hr/*"] },
  };
  const oidc = { issuer: provider.issuer, clientId: CLIENT.id, clientSecretVariable: "OIDC_SECRET", url, groups };
  const settings = {
    server: { oidc, tokens: { wallboard: { variable: "WALL_TOKEN" } }, repositories: [shop, payroll] },
    service: { shutdownSeconds: 0 },
    policy: { approveEveryPlan: true, separateApprover: true },
  };
  writeFiles(home, { "config.yml": JSON.stringify(settings) });

  const database = join(home, "pullwright.db");
  const createdAt = Date.now() - 60_000;
  await storeHistory(database, [
    {
      id: "5e0b",
      kind: "review",
      title: "Add shipping",
      request: onForge("acme/shop"),
      createdAt,
      happenings: reviewed("reviewed"),
    },
    {
      id: SECRET_RUN,
      title: "Payroll is wrong",
      request: onForge("hr/payroll"),
      createdAt,
      happenings: [...asked(7), stopped("needs_human", "vague")],
    },
  ]);
  const store = await openSqliteStore(database);
  const dismissed = {
    fate: "dismissed",
    dismissal: { by: "ben", how: "command", reason: "<b>On purpose.</b>" },
  } as const;
  await store.reviews.save([postedFinding("f1", "acme/shop", dismissed), postedFinding("f2", "hr/payroll", dismissed)]);
  const hidden = onForge("hr/payroll");
  const file = parseCampaignFile(`{ name: ${SECRET_RUN}, title: Payroll, repositories: a, codemod: b }`, "it");
  const round = { round: 1, startedAt: createdAt, status: "paused", wave: 0, judgedFrom: 0, budgetUsd: 1 } as const;
  await store.campaigns.save(
    { ...round, id: SECRET_RUN, version: 0, file, requestedBy: "dana", served: false, confined: false },
    [{ repo: hidden.repo, round: 1, position: 0, offsetUsd: 0 }],
  );
  for (const evaluationId of [SECRET_RUN, "ba5e"]) {
    const attempt = fixAttempt("payroll-1", 1, true, { evaluationId, runId: `e7${evaluationId}` });
    await storeEvaluation(store, [{ ...attempt, task: { ...attempt.task, repo: hidden.repo } }]);
  }
  await store.close();

  const variables = { ...model.variables, OIDC_SECRET: CLIENT.secret, WALL_TOKEN: TOKEN };
  [browser, ...replicas] = await Promise.all([
    startBrowser(),
    startServe({ home, variables }),
    startServe({ home, variables }),
  ]);
  dana = await signIn("dana", "/runs?search=payroll");
  vic = await signIn("vic");
});

afterAll(async () => {
  await browser?.close();
  await Promise.all(replicas.map((replica) => replica.stop()));
  await model?.close();
  provider?.close();
  balancer.close().closeAllConnections();
  removeFolder(home);
});

test("a person signs in on one replica, comes back on another, and lands on the page that they asked for", async () => {
  await dana.page.getByRole("link", { name: "Payroll is wrong" }).waitFor();
  expect(dana.page.url()).toBe(`${url}/runs?search=payroll`);
  expect(dana.session).toMatchObject({ httpOnly: true, sameSite: "Lax" });
  expect(await (await vic.api("/auth/session")).json()).toMatchObject({
    user: { name: "vic@example.com", role: "viewer" },
  });
});

test("a viewer learns nothing of another group's repository, on any route", async () => {
  const document = (await (await vic.api("/openapi.json")).json()) as { paths: Record<string, { get?: object }> };
  const ajv = new Ajv2020({ strict: false }).addSchema(document, "api");
  const templates = Object.keys(document.paths).filter(
    (path) => document.paths[path]?.get && !/changes|auth\/(?!s)|openapi/.test(path),
  );
  for (const template of templates) {
    const query = { step: "?seq=2", comparison: "?baseline=ba5e" }[basename(template)] ?? "";
    const route = template.replace("/api/v1", "").replace("{id}", SECRET_RUN) + query;
    const answer = await vic.api(route);
    expect([route, answer.status]).toEqual([route, template.includes("{id}") ? 404 : 200]);
    expect([route, await answer.text()]).toEqual([route, expect.not.stringMatching(/payroll|vague/i)]);
    if (/csv|events|diff/.test(route)) continue;
    // Someone who may see it gets it, in the documented shape.
    const schema = `api#/paths/${encodeURIComponent(template.replaceAll("/", "~1"))}/get/responses/200/content/application~1json/schema`;
    expect([route, ajv.validate({ $ref: schema }, await (await dana.api(route)).json()) || ajv.errors]).toEqual([
      route,
      true,
    ]);
  }
  for (const route of ["/runs", "/runs.csv", "/overview", "/findings", "/suppressions"]) {
    const asking = `${route}?repo=${onForge("hr/payroll").repo}`;
    expect(await (await vic.api(asking)).text()).not.toContain("payroll");
    expect(await (await dana.api(asking)).text()).toContain("payroll");
  }
  expect(await (await vic.api("/overview")).json()).toMatchObject({ total: { tickets: 0, reviews: 1, spentUsd: 0 } });
  expect(await (await vic.api("/runs/5e")).json()).toMatchObject({ runId: "5e0b" });
  expect((await vic.api(`/runs?before=${SECRET_RUN}`)).status).toBe(400);
  await dana.page.getByRole("link", { name: "Inbox 1" }).waitFor();
  expect(await vic.page.getByRole("link", { name: /^(Inbox|New run)/ }).allTextContents()).toEqual(["Inbox"]);
});

test("a role holds only where its group gives it", async () => {
  const answers = [
    vic.api("/runs", { ticket: TICKET, repo: shop }),
    vic.api("/suppressions/f1/undo", {}),
    dana.api("/runs", { ticket: TICKET, repo: payroll }),
    dana.api(`/runs/${SECRET_RUN}/cancel`, {}),
    dana.api("/suppressions/f2/undo", {}),
    dana.api("/suppressions/f1/undo", {}, { origin: provider.issuer }),
    dana.api("/runs", undefined, { "sec-fetch-site": "same-site" }),
  ];
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual(answers.map(() => 403));
});

test("an approval bears the name of the person who gave it", async () => {
  const { run } = (await (await dana.api("/runs", { ticket: TICKET, repo: shop })).json()) as {
    run: { runId: string };
  };
  const ben = await signIn("ben", `/runs/${run.runId}/policy`);
  await vic.page.goto(`${url}/runs/${run.runId}`);
  await vic.page.getByText("Someone other than Dana Lee <dana> must approve.").first().waitFor();
  expect(await vic.page.getByRole("button", { name: "Approve", exact: true }).count()).toBe(0);
  expect((await dana.api(`/runs/${run.runId}/approve`, { subject: "other" })).status).toBe(409);
  expect((await ben.api(`/runs/${SECRET_RUN}/cancel`, {})).status).toBe(404);

  await ben.page.getByRole("button", { name: "Approve" }).click();
  await vic.page.getByText("Approved by Ben Ito <ben>").first().waitFor();
  expect([...ben.errors, ...vic.errors]).toEqual([]);
  await ben.page.close();
});

test("reviews and findings are listed, and an operator undoes a suppression", async () => {
  const { page, errors } = dana;
  await page.goto(`${url}/reviews`);
  await page.getByRole("link", { name: "Add shipping" }).waitFor();
  await page.getByRole("link", { name: "Suppressions" }).click();
  await page.getByText("Dismissed by ben: <b>On purpose.</b>").first().waitFor();
  expect(await flawsOf(page)).toEqual([]);
  await page.getByRole("button", { name: /^Undo/ }).click();
  await page.getByRole("heading", { name: "Finding f1" }).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "Findings" }).click();
  await page.getByText("Restored").waitFor();
  expect(errors).toEqual([]);
});

test("someone in no group is told so, and a token still lets a person in", async () => {
  const { page, session } = await signIn("guest");
  await page.getByText("You are in no group").waitFor();
  expect(session).toBeUndefined();
  expect(await flawsOf(page)).toEqual([]);
  await page.getByLabel("API token").fill(TOKEN);
  await page.keyboard.press("Enter");
  await page.getByRole("rowheader", { name: "hr/payroll" }).waitFor();
  await page.close();
});

test("a sign-in ends only where it began, and leads to no other site", async () => {
  const ask = (route: string, cookie = "") =>
    fetch(`${url}/api/v1/auth/${route}`, { redirect: "manual", headers: { cookie } });
  for (const to of ["//elsewhere.test", "/%5Celsewhere.test", "/%09/elsewhere.test", "https://elsewhere.test"]) {
    expect((await ask(`login?to=${to}`)).status).toBe(400);
  }
  const { headers } = await ask("login");
  const state = new URL(headers.get("location") ?? "").searchParams.get("state");
  const callback = `callback?code=made-up&state=${state}&iss=${provider.issuer}`;
  expect((await ask(callback)).headers.get("location")).toBe("/?signIn=expired");
  expect((await ask(callback, headers.get("set-cookie")?.split(";")[0])).headers.get("location")).toBe(
    "/?signIn=provider",
  );
});

test("signing out ends the session and its streams on every replica", async () => {
  const streams = [await vic.api("/changes"), await vic.api("/changes")];
  await vic.page.getByRole("button", { name: "Sign out" }).click();
  await vic.page.getByRole("heading", { name: "Sign in" }).waitFor();
  for (const stream of streams) expect(await stream.text()).toContain("event: changed");
  expect([(await vic.api("/runs")).status, (await vic.api("/runs")).status]).toEqual([401, 401]);
});
