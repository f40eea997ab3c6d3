import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import { localReviewOrder } from "../../src/app/reviews/local.js";
import { pullRequestOrder } from "../../src/app/reviews/pull-request.js";
import { startReview } from "../../src/app/reviews/start.js";
import { driveRun } from "../../src/app/runs/drive-run.js";
import { orderFor } from "../../src/app/runs/order.js";
import { changeOf } from "../../src/app/runs/run-change.js";
import { runRecord } from "../../src/app/runs/run-record.js";
import { findOrCreateFix } from "../../src/app/runs/start-fix.js";
import type { Services } from "../../src/app/services.js";
import { entriesOf } from "../../src/domain/journal.js";
import type { Run } from "../../src/domain/run.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { removeFolder, temporaryFolder, writeFiles } from "../support/folders.js";
import { startGitea } from "../support/gitea.js";
import { createRepository } from "../support/repositories.js";
import { newRun } from "../support/runs.js";
import { call, following, TICKET } from "../support/scripted-fix.js";
import { reviewing } from "../support/scripted-review.js";
import { SHELL_FIX, SHELL_PROJECT } from "../support/shell-project.js";

const RESOLVED = "export const add = (a, b = 0) => a + b;\n";
const RESOLVE = [
  call("write_file", { path: "src/add.js", content: RESOLVED }),
  call("finish", { title: "Merge main", summary: "Both are kept." }),
];

/** Every use is by new services, in a state folder that holds nothing but the database. */
async function emptyMachines(connection: Record<string, string> = {}) {
  const model = await startFakeAnthropic(reviewing({ other: following([...SHELL_FIX, ...RESOLVE]) }));
  onTestFinished(() => model.close());
  const home = temporaryFolder();
  const variables = { ...process.env, ...model.variables, ...connection, PULLWRIGHT_HOME: home };
  async function use<Result>(work: (services: Services) => Promise<Result>): Promise<Result> {
    for (const name of readdirSync(home)) if (!name.startsWith("pullwright.db")) removeFolder(join(home, name));
    const services = await composeServices({ variables });
    return work(services).finally(() => services.close());
  }
  const observer = { onEntry() {}, onAnnouncement() {} };
  const driving = { observer, signal: new AbortController().signal, overrides: {} };
  return {
    use,
    async drive(runId: string, mayGoOn = (_run: Run) => false) {
      while ((await use((services) => driveRun(services, runId, { ...driving, mayGoOn }))).kind === "continue");
      return use((services) => runRecord(services, runId));
    },
    commitsOf: async (runId: string) =>
      entriesOf(await use(({ store }) => store.journals.read(runId)), "change_committed").map(({ commit }) => commit),
  };
}

test("a fix, its merge of a moved base and its review go on from the store alone at every step", async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  const repository = await gitea.createRepository(SHELL_PROJECT, { isPrivate: true });
  const { use, drive, commitsOf } = await emptyMachines({ GITEA_URL: gitea.url, GITEA_TOKEN: gitea.users.bot.token });
  const issue = await repository.openIssue({ title: "add subtracts", body: TICKET });
  const wishes = { requestedBy: "writer", again: false };
  const { run } = await use(async (services) =>
    findOrCreateFix(services, await orderFor(services, { ticket: issue.url, served: true, ...wishes })),
  );
  const { pullRequest } = await drive(run.id);
  const headIs = (commit?: string) =>
    vi.waitFor(
      async () => expect((await repository.pullRequest(pullRequest?.number ?? 0)).head.sha).toBe(commit),
      60_000,
    );
  await headIs((await commitsOf(run.id))[0]);

  const base = await repository.commit("main", { "src/add.js": RESOLVED.replace("+", "-") });
  const merged = await drive(run.id);
  const commits = await commitsOf(run.id);
  expect(merged.proof).toMatchObject({ verdict: "proven", base: { commit: base }, head: { commit: commits[1] } });
  await headIs(commits[1]);

  const review = await use(async (services) =>
    startReview(services, await pullRequestOrder(services, pullRequest?.url ?? "", wishes)),
  );
  expect((await drive(review.run.id)).review).toMatchObject({ status: "reviewed", proof: { verdict: "proven" } });
  for (const each of [run, review.run]) {
    expect((await use((services) => changeOf(services, each))).diff).toContain(`+${RESOLVED}`);
  }
});

test("uncommitted work outlives both the mirror and the working tree", async () => {
  const { folder: repo, git } = createRepository(SHELL_PROJECT);
  const { use, drive, commitsOf } = await emptyMachines();
  writeFiles(repo, { "src/draft.js": "export const draft = 1;\n" });
  const ticket = { ...newRun("any").ticket, body: TICKET };
  const wishes = { repo, requestedBy: "writer", again: false };
  const review = await use(async (services) =>
    startReview(services, await localReviewOrder(services, { ...wishes, trust: "trusted", execute: false })),
  );
  const { run } = await use(async (services) =>
    findOrCreateFix(services, await orderFor(services, { ...wishes, ticket, includeUncommitted: true })),
  );
  const fixed = await drive(run.id, ({ stage }) => stage === "work");
  writeFiles(repo, { "src/draft.js": null });

  expect(readFileSync(fixed.pullRequest?.descriptionFile ?? "", "utf8")).toContain("Verdict: proven");
  expect(git("rev-parse", fixed.branch ?? "")).toBe((await commitsOf(run.id))[0]);
  expect(git("show", `${fixed.branch}~1:src/draft.js`)).toContain("draft = 1");
  expect((await drive(review.run.id)).review?.status).toBe("reviewed");
  expect((await use((services) => changeOf(services, review.run))).diff).toContain("+export const draft = 1;");
});
