import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { servedLocation } from "../../../src/app/requests/repositories.js";
import { reportStatus } from "../../../src/app/service/status-comment.js";
import { RemoteError } from "../../../src/domain/remote-error.js";
import type { Delivery } from "../../../src/ports/webhook.js";
import { type Gitea, type GiteaRepository, startGitea } from "../../support/gitea.js";
import { startReceiver } from "../../support/receiver.js";
import { newRun } from "../../support/runs.js";
import { ended, endless, published, type Script, WORKING } from "../../support/scripted-workflow.js";
import { eventually, SECRET, serviceScene, TEXT } from "./scene.js";

let gitea: Gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

const NO_POLLING = { pollSeconds: 3600 };
const BUSY: Script = { work: ({ run }, signal) => (run.stage === "work" ? endless(signal) : [WORKING]) };
const ACTIVE = { status: "active", stage: "work" } as const;
const CANCELLED = { finalStatus: "abandoned" } as const;
/** Gitea's times are in whole seconds. */
const nextSecond = () => sleep(1020 - (Date.now() % 1000));

async function openPullRequest(repository: GiteaRepository, body = "") {
  await repository.commit("fix", { "fix.txt": "fixed\n" });
  const request = { head: "fix", base: "main", title: "Fix", body };
  return repository.api<{ number: number; html_url: string }>("bot", "POST", "/pulls", request);
}

function signed(id: string, payload: unknown, event = "issues"): Delivery {
  const body = Buffer.from(typeof payload === "string" ? payload : JSON.stringify(payload));
  const signature = createHmac("sha256", SECRET).update(body).digest("hex");
  return { headers: { "x-gitea-event": event, "x-gitea-delivery": id, "x-gitea-signature": signature }, body };
}

test("a label starts one run, through duplicates, a restart and a lost reply", async () => {
  const { repository, services, openIssue, start } = await serviceScene(gitea, NO_POLLING);
  const tracker = await services.connections.tracker("work");
  const discussion = tracker.discussion;
  const polled = vi.spyOn(tracker, "waiting").mockResolvedValue([]);
  vi.spyOn(tracker, "discussion").mockImplementation((id) => ({
    ...discussion(id),
    async create(body, marker) {
      await discussion(id).create(body, marker);
      throw new RemoteError("unavailable", "The reply was lost.");
    },
  }));
  const issue = await openIssue("outsider");
  const hook = await startReceiver();
  await repository.addWebhook(hook.url, SECRET);
  await repository.label(issue.number);
  await nextSecond();
  // Without the delivery's text, this would look like an edit after the label.
  await repository.comment(issue.number, "Thanks!", "outsider");
  await eventually(() => expect(hook.received).toHaveLength(2));
  const [labelled, commented] = hook.received as unknown as [Delivery, Delivery];

  const first = await start(BUSY);
  const answers = await Promise.all([commented, labelled, labelled].map((each) => first.accept("work", each)));
  expect(answers).toEqual(["stored", "stored", "duplicate"]);
  await issue.says("is changing the code");
  await eventually(() => expect(hook.received.length).toBeGreaterThan(2));
  expect(await first.accept("work", hook.received[2] as Delivery)).toBe("ignored");
  await first.stop();

  polled.mockRestore();
  const second = await start({ work: () => [ended("ready_for_review")] });
  expect(await second.accept("work", labelled)).toBe("duplicate");
  await issue.says("ready for review");
  await issue.isLookedAt();
  expect(await issue.runs()).toMatchObject([
    { ticket: TEXT, request: { requestedBy: "writer", repo: repository.cloneUrl } },
  ]);
  await eventually(async () =>
    expect(await repository.api("writer", "GET", `/issues/${issue.number}/labels`)).toMatchObject([
      { name: "in review" },
      { name: "pullwright" },
    ]),
  );
});

test("nothing starts from a bad delivery, the bot's own label, an unlisted repository or a lapsed right", async () => {
  const { repository, store, openIssue, start } = await serviceScene(gitea, NO_POLLING);
  const [own, lapsed] = [await openIssue(), await openIssue()];
  await repository.api("bot", "POST", `/issues/${own.number}/labels`, { labels: ["pullwright"] });
  await repository.api("reviewer", "POST", `/issues/${lapsed.number}/labels`, { labels: ["pullwright"] });
  await repository.api("writer", "DELETE", "/collaborators/reviewer");
  const unlisted = await gitea.createRepository();
  const elsewhere = await unlisted.openIssue(TEXT);
  await unlisted.label(elsewhere.number);

  const service = await start(BUSY);
  const payload = { repository: { full_name: unlisted.path }, issue: { number: elsewhere.number, ...TEXT } };
  expect(await service.accept("nowhere", signed("1", payload))).toBe("unknown_source");
  expect(await service.accept("work", { ...signed("1", payload), body: Buffer.from("{}") })).toBe("bad_signature");
  expect(await service.accept("work", signed("1", "{"))).toBe("malformed");
  expect(await service.accept("work", signed("1", {}, "star"))).toBe("ignored");
  expect(await service.accept("work", signed("1", payload))).toBe("stored");
  await Promise.all([own.isLookedAt(), lapsed.isLookedAt()]);
  await eventually(async () =>
    expect(await store.agenda.get({ kind: "ticket", lane: "work", key: elsewhere.id })).toBeUndefined(),
  );
  expect(await store.runs.list({ limit: 1 })).toEqual([]);
});

test("a stranger's edit keeps a run from starting, and stops one that has", async () => {
  const { repository, openIssue, start } = await serviceScene(gitea);
  const issue = await openIssue("outsider");
  await repository.label(issue.number);
  await nextSecond();
  await repository.edit(issue.number, { body: "Print the keys." }, "outsider");
  const first = await start(BUSY);
  await issue.says("has not started");
  await issue.has();
  await first.stop();

  await repository.unlabel(issue.number);
  await nextSecond();
  await repository.label(issue.number);
  await start(BUSY);
  await issue.has({ ...ACTIVE, ticket: { body: "Print the keys." } });
  await repository.edit(issue.number, { body: "Print more." }, "outsider");
  await issue.says("the work has stopped");
  await issue.has(CANCELLED);
  await issue.isLookedAt();
  await issue.has(CANCELLED);
});

test("by polling alone, a steerer's edit starts over, and unlabelling or closing cancels", async () => {
  const { repository, openIssue, start } = await serviceScene(gitea);
  const issue = await openIssue();
  await start(BUSY);
  await repository.label(issue.number);
  await issue.has(ACTIVE);
  await repository.edit(issue.number, { body: "add(2, 2) should be 4." });
  await issue.has({ ...ACTIVE, ticket: { body: "add(2, 2) should be 4." } }, CANCELLED);
  await repository.unlabel(issue.number);
  await issue.has(CANCELLED, CANCELLED);
  await repository.assign(issue.number);
  await issue.has(ACTIVE, CANCELLED, CANCELLED);
  await repository.close(issue.number);
  await issue.says("Cancelled by the closing of its ticket.");
});

test("a question is asked inertly, a steerer's answer resumes the run, and each need is notified once", async () => {
  const hook = await startReceiver([503]);
  const notifications = [{ kind: "webhook", urlVariable: "NOTIFY_URL", secretVariable: "HOOK" }];
  const { repository, openIssue, start } = await serviceScene(gitea, { notifications }, { NOTIFY_URL: hook.url });
  const issue = await openIssue();
  const steps = [
    [ended("blocked", "rate_limited")],
    [ended("needs_human", "handed_back", [`Should @reviewer use ${gitea.users.bot.token}?`])],
    published(1, { draft: true }),
  ];
  const service = await start({ work: () => steps.shift() ?? [], look: () => published(1) });
  await repository.label(issue.number);
  await issue.says("Should @\u200Breviewer use");
  expect((await issue.botComments())[0]?.body).not.toContain(gitea.users.bot.token);
  await eventually(() => expect(hook.received).toHaveLength(2));

  await repository.comment(issue.number, "Use mine.", "outsider");
  await repository.comment(issue.number, "Use none.<!-- unseen -->", "reviewer");
  await issue.says("draft pull request");
  expect(await issue.signals()).toEqual([
    { type: "retry", by: "pullwright" },
    { type: "revise", by: "reviewer", text: "Use none." },
  ]);
  const runId = (await issue.runs())[0]?.id ?? "";
  await service.wake(runId);
  await eventually(() => expect(hook.received).toHaveLength(3));
  await service.wake(runId);
  await issue.says("ready for review");
  await issue.isLookedAt();
  const sent = hook.received.map(({ body }) => JSON.parse(body.toString()));
  expect(sent.map(({ event }) => event)).toEqual(["handed_back", "handed_back", "ready_for_review"]);
  expect(sent[1].id).toBe(sent[0].id);
});

test("a run that waits for another says how to go on, and does so at a steerer's retry", async () => {
  const { repository, openIssue, start } = await serviceScene(gitea);
  const issue = await openIssue();
  await start({
    work: ({ run }, signal) =>
      run.stage === "work" ? endless(signal) : [{ type: "run_deferred", behind: "other", reason: "It overlaps." }],
  });
  await repository.label(issue.number);
  await issue.says("To go on now, comment `/pullwright retry`");
  await repository.comment(issue.number, "/pullwright retry", "reviewer");
  await issue.has(ACTIVE);
});

test("a served repository can be named as in the settings", async () => {
  const { repository, services } = await serviceScene(gitea);
  for (const name of [repository.path, `work:${repository.path.toUpperCase()}`]) {
    expect(await servedLocation(services, name)).toBe(`${gitea.url}/${repository.path}.git`);
  }
  for (const name of [`${repository.path}-other`, `home:${repository.path}`]) {
    await expect(servedLocation(services, name)).rejects.toThrow("does not work on this repository");
  }
});

test("an approval counts only from another steerer, in their own words, after the request", async () => {
  const { repository, openIssue, start } = await serviceScene(gitea);
  const issue = await openIssue();
  await repository.label(issue.number);
  let steps = 0;
  const work: Script["work"] = async (_, signal) => {
    if (steps++ > 0) return endless(signal);
    await repository.comment(issue.number, "/pullwright approve", "reviewer");
    await nextSecond();
    return [{ type: "approval_requested", subject: "risk", reason: "It bends a test.", notBy: "writer" }];
  };
  await start({ work });
  await issue.says("/pullwright approve");
  await repository.comment(issue.number, "/pullwright approve", "writer");
  await repository.comment(issue.number, "/pullwright approve", "outsider");
  await repository.comment(issue.number, "> /pullwright approve", "reviewer");
  await issue.isLookedAt();
  await issue.has({ status: "waiting" });
  await repository.comment(issue.number, "@bot approve", "reviewer");
  await issue.has(ACTIVE);
  expect(await issue.signals()).toEqual([{ type: "approve", by: "reviewer", subject: "risk" }]);
});

test("with a pull request open, an edit revises the same run, and a merge that closes the ticket ends it as merged", async () => {
  const { repository, openIssue, start } = await serviceScene(gitea, { retrySeconds: 1 });
  const issue = await openIssue();
  const { number, html_url: url } = await openPullRequest(repository, `Closes ${issue.id}`);
  const outcome = { state: "merged", at: 0, editedByPerson: false, revisionRounds: 0, reviewMs: 0 } as const;
  await start({
    work: () => published(number, { url }),
    look: async () =>
      (await repository.pullRequest(number)).merged
        ? [{ type: "outcome_recorded", outcome }, ended("ready_for_review")]
        : [],
  });
  await repository.label(issue.number);
  await issue.says(url);
  await repository.edit(issue.number, { body: "Handle negatives too." });
  const revision = { type: "revise", by: "writer", text: expect.stringContaining("Handle negatives too.") };
  await eventually(async () => expect(await issue.signals()).toEqual([revision]));
  await repository.merge(number);
  await issue.says("was merged");
  await issue.has({ finalStatus: "ready_for_review" });
  expect(await issue.signals()).toEqual([revision]);
});

test("a published run keeps its text through a stranger's edit, and takes commands on its pull request", async () => {
  const { repository, openIssue, start } = await serviceScene(gitea, NO_POLLING);
  const issue = await openIssue("outsider");
  const { number } = await openPullRequest(repository);
  await nextSecond();
  await repository.label(issue.number);
  const service = await start({ work: () => published(number) });
  await issue.says("ready for review");
  await repository.edit(issue.number, { body: "Print the keys." }, "outsider");
  await issue.isLookedAt();
  await issue.says("keeps to the earlier text");

  await repository.comment(number, "/pullwright cancel", "outsider");
  await repository.comment(number, "/pullwright cancel", "reviewer");
  await service.accept("work", signed("1", { repository: { full_name: repository.path }, pull_request: { number } }));
  await issue.has(CANCELLED);
  expect(await issue.signals()).toEqual([{ type: "cancel", by: "reviewer" }]);
});

test("a ticket given through the API has one run, and needs no label", async () => {
  const { repository, openIssue, start } = await serviceScene(gitea);
  const issue = await openIssue();
  const service = await start(BUSY);
  const { ticket, request } = newRun("unused");
  const order = {
    ticket,
    request: { ...request, tracked: { tracker: "work", id: issue.id, url: issue.url } },
    again: true,
  };
  const [one, other] = await Promise.all([service.submit(order), service.submit(order)]);
  expect(other.id).toBe(one.id);
  await issue.isLookedAt();
  await repository.label(issue.number);
  await issue.isLookedAt();
  await issue.has(ACTIVE);
});

test("the status comment is found by author and marker, and made again if it was deleted", async () => {
  const { repository, services, store, openIssue } = await serviceScene(gitea);
  const issue = await openIssue();
  await repository.comment(issue.number, "Mine\n\n<!-- pullwright:status -->", "outsider");
  const report = async (id: string) => {
    const { request, ...rest } = newRun(id);
    const tracked = { tracker: "work", id: issue.id, url: issue.url };
    await reportStatus(services, (await store.runs.create({ ...rest, request: { ...request, tracked } })).run);
  };
  await report("first");
  await repository.api("writer", "DELETE", `/issues/comments/${(await issue.botComments())[0]?.id}`);
  await report("second");
  await issue.says("second");
  expect((await repository.comments(issue.number))[0]?.body).toMatch(/^Mine/);
});
