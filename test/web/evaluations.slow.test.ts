import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import { findEvaluation, listEvaluations } from "../../src/app/evaluation/evaluations.js";
import { propose } from "../../src/app/rollout/proposal.js";
import { rolloutStandings } from "../../src/app/rollout/status.js";
import { followTrial } from "../../src/app/rollout/trials.js";
import type { Services } from "../../src/app/services.js";
import { readOperatorFile } from "../../src/config/settings-files.js";
import type { FixAttempt } from "../../src/domain/evaluation.js";
import { enrol, rolloutsIn } from "../../src/evaluation/rollout/rollouts.js";
import { flawsOf, openPage, startBrowser } from "../support/browser.js";
import { seeded, times } from "../support/chance.js";
import { launch } from "../support/command-line.js";
import { makeFolder, removeFolder, writeFiles } from "../support/folders.js";
import { charged, diffOf, fixAttempt, fixWith, storeEvaluation, storeRun } from "../support/made-up-evaluation.js";
import { newRun } from "../support/runs.js";
import { ended } from "../support/scripted-workflow.js";
import { type Served, startUi } from "../support/served.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const SETTINGS = `rollout:
  shop: { repositories: acme/shop, mode: canary, percent: 40, settings: { budget: { usd: 1 } } }
  payments: { projects: [PAY], repositories: acme/pay, mode: shadow }
  legacy: { repositories: old/*, mode: off }`;
const FAILURES: Partial<FixAttempt>[] = [
  {},
  { agent: diffOf({ "src/other.js": ["1\n", "2\n"] }) },
  { finalStatus: "needs_human", verdict: undefined, reason: "It is unclear.", agent: diffOf({}) },
];

const home = makeFolder();
let services: Services;
let server: Served;
let browser: Browser;
let page: Page;
let errors: string[];

/** Every third task is a feature, which never passes. */
function attemptsOf(evaluationId: string, whenPassed: Partial<FixAttempt>): FixAttempt[] {
  const random = seeded(1);
  return times(72, (at) => {
    const [index, isFeature] = [at % 24, at % 3 === 0];
    const passed = !isFeature && random() < 0.8;
    const more = { evaluationId, costUsd: 0.1 + random() ** 2, ...(passed ? whenPassed : FAILURES[at % 5]) };
    const attempt = fixAttempt(`t${index}`, 1 + Math.floor(at / 24), passed, more);
    const [language, repo] = index % 2 ? ["go", "/acme/pay"] : ["javascript", "/acme/shop"];
    const [kind, title] = isFeature ? ["feature", `Add export ${index}`] : ["bug", `Fix ${MARKUP} ${index}`];
    return { ...attempt, task: { ...attempt.task, language, repo, kind, title } };
  });
}

beforeAll(async () => {
  writeFiles(home, { "config.yml": SETTINGS });
  services = await composeServices({ variables: { PULLWRIGHT_HOME: home } });
  await storeEvaluation(services.store, attemptsOf("aaa", {}), () => "`add(2, 3)` should be 5.");
  await storeEvaluation(services.store, attemptsOf("bbb", { agent: fixWith("+", `log("${MARKUP}");\n`.repeat(8)) }));
  for (const rollout of rolloutsIn(services.operator).slice(0, 1)) {
    for (let index = 0; index < 40; index++) {
      const [run, enrolment] = [newRun(`c${index}`), enrol(rollout, "canary", String(index))];
      const ending = ended((index % 6 === 0) === Boolean(enrolment.settings) ? "ready_for_review" : "needs_human");
      const request = { ...run.request, repo: "/acme/shop", rollout: enrolment };
      await storeRun(services.store, { ...run, request }, [charged(0.4), ending]);
      await followTrial({ services, notifiers: [], pollMs: 0, log() {} }, run.id);
    }
  }
  [server, browser] = await Promise.all([startUi({ home, cwd: home }), startBrowser()]);
  ({ page, errors } = await openPage(browser));
});

afterAll(async () => {
  await browser?.close();
  await server?.stop();
  await services?.close();
  removeFolder(home);
});

async function expectPage(text: string | RegExp): Promise<void> {
  await page.getByRole("main").getByText(text).first().waitFor();
  expect([await flawsOf(page), await page.locator("main img").count(), errors]).toEqual([[], 0, []]);
}
const follow = (name: string) => page.getByRole("link", { name, exact: true }).first().click();

test("an evaluation is read, judged and compared", async () => {
  await page.goto(`${server.url}/evaluations`);
  await expectPage("pass@1");
  await page.locator('a[href="/evaluations/bbb"]').click();
  await expectPage("Proof picks from 3");
  await follow("Localisation");
  await expectPage("none of the files of the person's fix");
  await follow("Judge");
  await page.getByLabel("Why (optional)").fill("Too much logging.");
  await page.getByRole("button", { name: "Reject" }).click();
  await expectPage(/Change 2 of \d+\. You have judged 1\./);
  expect(await services.store.judgements.list("bbb")).toMatchObject([
    { verdict: "reject", reason: "Too much logging." },
  ]);
  await follow("Compare");
  await expectPage("Regression: Changed lines");
});

test("a withdrawn canary and proposed rules are shown, on a phone in the dark", async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  await follow("Results");
  await expectPage("Changes judged");
  await follow("Rollout");
  await expectPage("Canary, withdrawn");
  await follow("Proposed rules");
  await expectPage("+ admission.kinds: bug, other");
  const { settings } = await propose(services, {});
  expect(readOperatorFile(Buffer.from(settings ?? ""), "pasted")).toEqual({ admission: { kinds: ["bug", "other"] } });
});

test("someone who may not see all of an evaluation's repositories sees none of it", async () => {
  const sees = (repo: string) => repo.includes("pay");
  expect(await listEvaluations(services, 20, sees)).toEqual([]);
  await expect(findEvaluation(services, "aaa", sees)).rejects.toThrow("There is no evaluation");
  expect((await rolloutStandings(services, sees)).map(({ name }) => name)).toEqual(["payments"]);
  expect(await propose(services, { sees })).toMatchObject({ evaluations: [], tasks: 0 });
});

test("in the terminal, a regression exits with 1", async () => {
  const { code, stdout } = await launch(["eval", "compare", "aa", "bb"], { home, cwd: home }).ended;
  expect([code, stdout]).toEqual([1, expect.stringContaining("Regression: Changed lines")]);
});
