import { expect, onTestFinished, vi } from "vitest";
import { composeServices } from "../../../src/app/compose/compose.js";
import { startService } from "../../../src/app/service/service.js";
import type { Run } from "../../../src/domain/run.js";
import { temporaryFolder, writeFiles } from "../../support/folders.js";
import type { Gitea } from "../../support/gitea.js";
import type { Login } from "../../support/gitea-repository.js";
import { type Script, SILENT, scriptedDrive } from "../../support/scripted-workflow.js";

export const SECRET = "the-webhook-secret";
export const TEXT = { title: "add subtracts", body: "add(2, 3) should be 5." };

export const eventually = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 60_000, interval: 50 });

/** A repository on a real Gitea, and a service for it whose runs follow a script. */
export async function serviceScene(gitea: Gitea, service: object = {}, variables: Record<string, string> = {}) {
  const repository = await gitea.createRepository();
  const home = temporaryFolder();
  const statuses = { started: "doing", inReview: "in review" };
  const forge = {
    kind: "gitea",
    url: gitea.url,
    repositories: [repository.path],
    webhookSecretVariable: "HOOK",
    statuses,
  };
  const settings = {
    forges: { work: forge },
    service: { pollSeconds: 0.2, retrySeconds: 0.1, shutdownSeconds: 1, ...service },
  };
  writeFiles(home, { "config.yml": JSON.stringify(settings) });
  const services = await composeServices({
    variables: { PULLWRIGHT_HOME: home, GITEA_TOKEN: gitea.users.bot.token, HOOK: SECRET, ...variables },
  });
  onTestFinished(() => services.close());
  const { store } = services;

  async function openIssue(by: Login = "writer") {
    const issue = await repository.openIssue(TEXT, by);
    const runs = () => store.runs.list({ ticket: { tracker: "work", id: issue.id }, limit: 10 });
    const botComments = async () =>
      (await repository.comments(issue.number)).filter(({ user }) => user.login === "bot");
    return {
      ...issue,
      runs,
      botComments,
      /** Waits until the ticket's runs, newest first, are these. */
      has: (...expected: Partial<Omit<Run, "ticket"> & { ticket: object }>[]) =>
        eventually(async () => expect(await runs()).toMatchObject(expected)),
      /** Waits until the one status comment says this. */
      says: (text: string) =>
        eventually(async () => expect(await botComments()).toMatchObject([{ body: expect.stringContaining(text) }])),
      signals: async () =>
        (await store.journals.read((await runs())[0]?.id ?? "")).flatMap((entry) =>
          entry.type === "signal_received" ? entry.signal : [],
        ),
      /** Resolves after a whole look at the ticket that began after this call. */
      async isLookedAt() {
        const job = { kind: "ticket", lane: "work", key: issue.id } as const;
        await store.agenda.add([job]);
        await eventually(async () => expect(await store.agenda.get(job)).toBeUndefined());
      },
    };
  }

  async function start(script: Script) {
    const started = await startService(services, { observer: SILENT, log() {}, drive: scriptedDrive(store, script) });
    onTestFinished(() => started.stop());
    return started;
  }

  return { repository, services, store, openIssue, start };
}
