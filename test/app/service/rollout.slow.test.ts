import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { composeServices } from "../../../src/app/compose/compose.js";
import { propose } from "../../../src/app/rollout/proposal.js";
import { rolloutStandings } from "../../../src/app/rollout/status.js";
import { startService } from "../../../src/app/service/service.js";
import { startFakeAnthropic } from "../../support/fake-anthropic.js";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import { type Gitea, startGitea } from "../../support/gitea.js";
import { startReceiver } from "../../support/receiver.js";
import { newRun } from "../../support/runs.js";
import { FIXED_SOURCE, following, TICKET } from "../../support/scripted-fix.js";
import { ended, type Script, SILENT, scriptedDrive } from "../../support/scripted-workflow.js";
import { SHELL_FIX, SHELL_PROJECT } from "../../support/shell-project.js";
import { SECRET } from "./scene.js";

const NEW_MODEL = "claude-haiku-4-5";
const TRIED = { models: { strong: [`anthropic/${NEW_MODEL}`] } };
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 180_000, interval: 300 });
let gitea: Gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

/** A repository, and replicas of a service for it that share one state folder. */
async function rolloutScene() {
  const repository = await gitea.createRepository();
  await repository.commit("main", SHELL_PROJECT);
  const [home, model, hook] = [
    temporaryFolder(),
    await startFakeAnthropic(following(SHELL_FIX)),
    await startReceiver(),
  ];
  onTestFinished(() => model.close());
  const variables = { ...process.env, ...model.variables, PULLWRIGHT_HOME: home, GITEA_TOKEN: gitea.users.bot.token };

  async function serve(rollout: object, script?: Script) {
    const notifications = [{ kind: "webhook", urlVariable: "HOOK_URL", secretVariable: "HOOK_SECRET" }];
    const settings = {
      forges: {
        work: { kind: "gitea", url: gitea.url, repositories: [repository.path], statuses: { started: "doing" } },
      },
      service: { pollSeconds: 1, retrySeconds: 0.2, shutdownSeconds: 5, notifications },
      follow: { ciStartMinutes: 0, lookSeconds: 1 },
      rollout: { shop: { repositories: [repository.path], settings: TRIED, ...rollout } },
    };
    writeFiles(home, { "config.yml": JSON.stringify(settings) });
    const services = await composeServices({ variables: { ...variables, HOOK_URL: hook.url, HOOK_SECRET: SECRET } });
    const drive = script && scriptedDrive(services.store, script);
    const service = await startService(services, { observer: SILENT, log() {}, drive });
    onTestFinished(() => service.stop().then(services.close));
    const standing = async () => (await rolloutStandings(services))[0];
    return { services, service, standing, runs: () => services.store.runs.list({ limit: 100 }) };
  }

  async function give(body = TICKET) {
    const issue = await repository.openIssue({ title: "add subtracts", body });
    await repository.label(issue.number);
    return issue;
  }
  return { repository, model, hook, serve, give };
}

test("off takes nothing; shadow says nothing, and is compared with the person's fix; live publishes", async () => {
  const { repository, model, hook, serve, give } = await rolloutScene();
  const issue = await give();
  const off = await serve({ mode: "off" });
  const look = { kind: "ticket", lane: "work", key: issue.id } as const;
  await off.services.store.agenda.add([look]);
  await eventually(async () => expect(await off.services.store.agenda.get(look)).toBeUndefined());
  const order = { ticket: newRun("r").ticket, request: { repo: repository.cloneUrl, requestedBy: "me" }, again: false };
  await expect(off.service.submit(order)).rejects.toThrow('The rollout "shop" has turned the service off');
  expect(await off.runs()).toEqual([]);
  await off.service.stop();

  const shadow = await serve({ mode: "shadow" });
  await eventually(async () => expect(await shadow.runs()).toMatchObject([{ finalStatus: "ready_for_review" }]));
  expect(await repository.comments(issue.number)).toEqual([]);
  expect(await repository.api("writer", "GET", `/issues/${issue.number}/labels`)).toMatchObject([
    { name: "pullwright" },
  ]);
  expect([await repository.branches(), await repository.pullRequests()]).toMatchObject([[{ name: "main" }], []]);
  expect((await shadow.standing())?.arms.new).toMatchObject({ pending: 1, succeeded: null });

  // Only the description names the ticket, and someone else's work lies between the run's base and the fix.
  await repository.commit("main", { "src/other.js": "export const other = 1;\n" }, "Add another module");
  await repository.commit("mend", { "src/add.js": FIXED_SOURCE, "test/plus.test.js": "grep -q '+ b' src/add.js\n" });
  const request = { head: "mend", base: "main", title: "Mend the sum", body: `Fixes #${issue.number}` };
  const { number } = await repository.api<{ number: number }>("writer", "POST", "/pulls", request);
  const merged = await repository.merge(number);
  const compared = { compared: 1, fileRecall: 1, irrelevantFiles: 0, similarity: 1, passesTheirTests: { value: 1 } };
  await eventually(async () => expect((await shadow.standing())?.shadow).toMatchObject(compared));
  expect((await shadow.standing())?.latest[0]?.result?.person).toMatchObject({ commits: [merged], personLines: 2 });
  expect([await shadow.runs(), hook.received]).toMatchObject([[{ request: { dryRun: "shadow" } }], []]);
  await shadow.service.stop();

  await repository.commit("main", { "src/add.js": SHELL_PROJECT["src/add.js"], "test/plus.test.js": null });
  const live = await serve({ mode: "live" });
  const second = await give();
  await eventually(async () =>
    expect((await repository.pullRequests())[0]).toMatchObject({ state: "open", draft: false }),
  );
  await repository.merge(second.number + 1);
  await eventually(async () =>
    expect((await live.standing())?.arms.new.succeeded).toMatchObject({ value: 1, sample: 1 }),
  );
  expect(new Set(model.requests.map(({ body }) => body.model))).toEqual(new Set([NEW_MODEL]));
  expect(await propose(live.services, {})).toMatchObject({ liveTickets: 1, asItWas: { merged: 1 }, settings: null });
});

test("a canary that does worse on two replicas is withdrawn, and stays so after a restart", async () => {
  const { hook, serve, give } = await rolloutScene();
  const failing: Script = {
    work: ({ run }) => [run.request.rollout?.settings ? ended("needs_human", "stuck") : ended("ready_for_review")],
  };
  const canary = { mode: "canary", percent: 50 };
  const [first, beside] = [await serve(canary, failing), await serve(canary, failing)];
  for (let given = 0; given < 40 && !(await first.standing())?.withdrawal; given += 4) {
    for (let more = 0; more < 4; more++) await give();
    await eventually(async () => {
      const { arms, withdrawal } = (await first.standing()) ?? {};
      const known = (arms?.new.succeeded?.sample ?? 0) + (arms?.current.succeeded?.sample ?? 0);
      expect(Boolean(withdrawal) || known === given + 4).toBe(true);
    });
  }
  expect(await first.standing()).toMatchObject({
    withdrawal: { reason: expect.stringMatching(/new settings: 0 of \d+/) },
    arms: { new: { succeeded: { value: 0 } }, current: { succeeded: { value: 1 } } },
  });
  await Promise.all([first.service.stop(), beside.service.stop()]);

  const second = await serve({ ...canary, percent: 90 }, failing);
  const { id } = await give();
  const late = async () => (await second.runs()).find(({ request }) => request.tracked?.id === id);
  await eventually(async () => expect(await late()).toMatchObject({ finalStatus: "ready_for_review" }));
  expect((await late())?.request.rollout).toBeUndefined();
  const told = () => hook.received.filter(({ body }) => String(body).includes("canary_withdrawn"));
  await eventually(() => expect(told()).not.toEqual([]));
});
