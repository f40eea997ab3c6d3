import { onTestFinished } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import { driveFix } from "../../src/app/runs/drive-fix.js";
import { orderFor } from "../../src/app/runs/order.js";
import { runRecord } from "../../src/app/runs/run-record.js";
import { findOrCreateFix } from "../../src/app/runs/start-fix.js";
import { startFakeAnthropic } from "./fake-anthropic.js";
import { temporaryFolder, writeFiles } from "./folders.js";
import type { Gitea } from "./gitea.js";
import { type call, TICKET } from "./scripted-fix.js";
import { SHELL_PROJECT } from "./shell-project.js";

type Call = ReturnType<typeof call>;

/** Served runs, driven by hand in this process. */
export async function servedRuns(settings: object, connection: Record<string, string>) {
  const queued: Call[] = [];
  const model = await startFakeAnthropic(() => (queued.length > 0 ? { calls: queued.splice(0, 1) } : { status: 400 }));
  const home = temporaryFolder();
  writeFiles(home, { "config.yml": JSON.stringify(settings) });
  const variables = { ...process.env, ...model.variables, PULLWRIGHT_HOME: home, ...connection };
  const services = await composeServices({ variables });
  onTestFinished(async () => void (await Promise.all([model.close(), services.close()])));

  async function start(ticket: string, { again = false } = {}) {
    const { run } = await findOrCreateFix(
      services,
      await orderFor(services, { ticket, requestedBy: "writer", served: true, again }),
    );
    const driving = {
      observer: { onEntry() {}, onAnnouncement() {} },
      signal: new AbortController().signal,
      overrides: {},
    };
    /** Lets the run look, and work until it rests, with the model making `calls`. */
    return async (...calls: Call[]) => {
      queued.push(...calls);
      await driveFix(services, run.id, driving);
      return runRecord(services, run.id);
    };
  }

  return {
    model,
    variables,
    home,
    start,
    lastMessage: () =>
      model.requests.findLast(({ lastText }) => /Your files are now|has moved on/.test(lastText))?.lastText,
  };
}

/** The same, with a repository and an issue on a real Gitea. */
export async function servedScene(gitea: Gitea, { files = {}, settings = {} } = {}) {
  const repository = await gitea.createRepository({ ...SHELL_PROJECT, ...files }, { isPrivate: true });
  const runs = await servedRuns(settings, { GITEA_URL: gitea.url, GITEA_TOKEN: gitea.users.bot.token });
  return {
    ...runs,
    repository,
    issue: await repository.openIssue({ title: "add subtracts", body: TICKET }),
    start: (issue: number, options = {}) => runs.start(`${gitea.url}/${repository.path}/issues/${issue}`, options),
  };
}
