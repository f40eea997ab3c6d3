import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { flawsOf, openPage, startBrowser, whenLoaded } from "../support/browser.js";
import { type FakeAnthropic, startFakeAnthropic } from "../support/fake-anthropic.js";
import { makeFolder, removeFolder, writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { BUGGY_PROJECT, call, FINISH, following, PLAN, TICKET, WRITE_TEST } from "../support/scripted-fix.js";
import { type Served, startUi } from "../support/served.js";

const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
const TITLE = `=1+1 ${MARKUP}`;
const OTHER_NAME = "elsewhere.test";

const home = makeFolder();
const repository = createRepository(BUGGY_PROJECT, { folder: join(home, "acme/shop") });
let model: FakeAnthropic;
let server: Served;
let browser: Browser;
let page: Page;
let errors: string[];
let requests: string[];
let letModelAnswer = () => {};

beforeAll(async () => {
  const held = new Promise<void>((resolve) => {
    letModelAnswer = resolve;
  });
  const fix = call("edit_file", { path: "src/add.js", old: "a - b;", new: `a + b; // ${MARKUP}` });
  const fixing = following([call("run", { command: `echo '${MARKUP}'` }), PLAN, WRITE_TEST, fix, FINISH]);
  const asking = following([call("hand_back", { reason: "It is unclear.", questions: ["Which numbers?"] })]);
  model = await startFakeAnthropic(async (request) => {
    await held;
    return (JSON.stringify(request.body.messages[0]).includes("ASK") ? asking : fixing)(request);
  });
  writeFiles(home, { "config.yml": "policy: { approveEveryPlan: true }\ntargets: { usdPerTicket: 0 }" });
  [server, browser] = await Promise.all([
    startUi({ home, cwd: repository.folder, variables: model.variables }),
    startBrowser(`--host-resolver-rules=MAP ${OTHER_NAME} 127.0.0.1`),
  ]);
  ({ page, errors, requests } = await openPage(browser));
});

afterEach(() => {
  expect(errors.splice(0)).toEqual([]);
  expect(requests.filter((url) => !url.replace(/^blob:/, "").startsWith(server.url))).toEqual([]);
});

afterAll(async () => {
  await browser?.close();
  await server?.stop();
  await model?.close();
  removeFolder(home);
});

const see = (text: string | RegExp) => page.getByRole("main").getByText(text).first().waitFor();
const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
const follow = (name: string) => page.getByRole("link", { name: new RegExp(`^${name}`) }).click();

async function expectSound() {
  expect(await flawsOf(page)).toEqual([]);
  expect(await page.locator("main img, main b:not(.readout b)").count()).toBe(0);
}

async function start(ticket: string) {
  await follow("New run");
  await page.getByRole("textbox", { name: "Ticket" }).fill(ticket);
  await press("Start run");
}

test("an empty dashboard says how to begin, and shows every figure as unknown", async () => {
  await page.goto(server.url);
  await see("No runs in this period");
  expect(await page.locator(".figure .stat-value").allTextContents()).toEqual(Array(17).fill("Unknown"));
  await expectSound();
});

test("a run is started, followed live, approved by keyboard and proven", async () => {
  await start(`# ${TITLE}\n\n${TICKET} ${MARKUP}`);
  await see(/Waiting for anthropic/);
  letModelAnswer();
  await see("The plan needs approval");
  await page.getByRole("link", { name: "Inbox 1" }).waitFor();
  await follow("Plan");
  await see("Awaits approval");
  await see(`${TICKET} ${MARKUP}`);
  expect(await page.getByRole("heading", { level: 1 }).textContent()).toBe(TITLE);
  await expectSound();

  const stale = await fetch(`${page.url().replace(/\/runs(\/\w+).*/, "/api/v1/runs$1")}/approve`, {
    method: "POST",
    body: '{"subject":"another"}',
  });
  expect(stale.status).toBe(409);
  await page.getByRole("button", { name: "Approve" }).press("Enter");
  await page.getByRole("heading", { name: "Ready for review" }).waitFor();
  await see(/^Approved by /);
  await see("Named in the plan");
  expect(repository.git("branch", "--list", "pullwright/*")).not.toBe("");

  await follow("Proof");
  await see("1 test went from failing to passing");
  await see(/test\/sum\.test\.js.*adds two numbers/);
  await expectSound();
});

test("its diff, commands and decisions can be read, and markup in them is text", async () => {
  await follow("Changes");
  await see(`a + b; // ${MARKUP}`);
  expect(await page.locator(".support").textContent()).toMatch(/^A test fails without it.*adds two numbers/);
  await expectSound();

  await follow("Timeline");
  await press("Commands");
  await page.getByRole("button", { name: /echo/ }).click();
  await whenLoaded(page);
  expect(await page.getByRole("group", { name: "Output" }).textContent()).toBe(`Exit code 0\n${MARKUP}`);
  await expectSound();

  await follow("Policy");
  await see("Asked a person");
  await expectSound();
});

test("a hand-back reaches the inbox, and is answered, retried and cancelled", async () => {
  await start(`ASK ${TICKET}`);
  await follow("Inbox");
  await see("It is unclear.");
  await follow("ASK");
  await see("Which numbers?");
  const handBacks = (count: number) =>
    page
      .locator(".step", { hasText: /^Handed back/ })
      .nth(count - 1)
      .waitFor();

  await press("Answer");
  await page.getByRole("textbox").fill("Whole ones.");
  await expectSound();
  await press("Send");
  await handBacks(2);
  expect(model.requests.at(-1)?.lastText).toContain("Whole ones.");
  await press("Retry");
  await handBacks(3);
  await press("Cancel run");
  await press("Yes, cancel it");
  await page.getByRole("heading", { name: "Cancelled" }).waitFor();
  await follow("Inbox");
  await see("Nothing is waiting for you");
});

test("runs are searched, filtered and exported, and a formula stays text", async () => {
  await follow("Runs");
  await see("2 runs shown");
  await page.getByRole("searchbox").fill("BOLD shop");
  await see("1 run shown");
  await expectSound();
  const [download] = await Promise.all([page.waitForEvent("download"), press("Export CSV")]);
  const [, ...rows] = readFileSync(await download.path(), "utf8")
    .trim()
    .split("\r\n");
  expect(rows).toEqual([expect.stringContaining(`,"'${TITLE}",`)]);

  await page.getByLabel("Status").selectOption("Merged");
  await see("No run matches");
  await page.goto(`${server.url}/runs?search=%25`);
  await see("No run matches");
});

test("the overview holds its figures against the targets, on a phone in the dark", async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await follow("Overview");
  const card = (title: string) => page.locator(".figure", { hasText: title }).textContent();
  expect(await card("Published with proof")).toContain("50%On target");
  expect(await card("Cost per attempted ticket")).toContain("Off targetTarget $0.00 · ceiling $20.00");
  expect(await card("Merge rate")).toContain("Unknown");
  await expectSound();

  await press("Published with proof");
  const plot = page.getByRole("dialog").getByRole("slider");
  await plot.press("Home");
  expect(await plot.getAttribute("aria-valuetext")).toMatch(/unknown$/);
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /Show table/ })
    .click();
  await page.getByRole("dialog").getByRole("cell", { name: "50%" }).waitFor();
  await page.keyboard.press("Escape");
  await follow("Runs");
  await follow("=1");
  await expectSound();
});

test("every page says what holds work back, and which tracker cannot be polled", async () => {
  const paused = [{ cause: "daily_spend", reason: "Today's model cost is at its limit." }];
  const pollFailures = [{ connection: "jira", reason: "Jira answered 401." }];
  await page.route("**/api/v1/health", (route) => route.fulfill({ json: { paused, pollFailures } }));
  await page.goto(`${server.url}/inbox`);
  await see("Tickets of jira may go unseen. Jira answered 401.");
  await see("Work is held back. Today's model cost is at its limit.");
  await expectSound();
  await page.unrouteAll();
});

test("another origin or host name can neither read nor drive it", async () => {
  const site = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(`<iframe src="${server.url}"></iframe>`),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  const { page: other } = await openPage(browser);
  try {
    await other.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
    expect(other.frames().map((frame) => frame.url())).not.toContain(`${server.url}/`);
    const order = { ticket: `Another. ${TICKET}`, repo: repository.folder };
    const outcomes = await other.evaluate(
      ([url, body]) =>
        Promise.allSettled([fetch(url), fetch(url, { method: "POST", mode: "no-cors", body })]).then(
          ([read]) => read.status,
        ),
      [`${server.url}/api/v1/runs`, JSON.stringify(order)] as const,
    );
    expect(outcomes).toBe("rejected");
    expect(await (await fetch(`${server.url}/api/v1/runs`)).json()).toMatchObject({ runs: { length: 2 } });

    for (const path of ["/", "/api/v1/runs", "/api/v1/auth/session", "/api/v1/changes"]) {
      expect((await other.goto(server.url.replace("127.0.0.1", OTHER_NAME) + path))?.status()).toBe(403);
    }
  } finally {
    await other.close();
    site.close();
  }
});

test("a wrong address and a stopped server are explained", async () => {
  await page.goto(`${server.url}/runs/nothing`);
  await see('There is no run "nothing".');
  expect((await server.stop()).code).toBe(0);
  await page.getByText("Connection lost").waitFor();
  await follow("Runs");
  await see("The server cannot be reached.");
  expect(errors.splice(0).filter((error) => !error.startsWith("Failed to load resource"))).toEqual([]);
});
