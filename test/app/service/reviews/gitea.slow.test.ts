import { afterAll, expect, onTestFinished, test } from "vitest";
import { composeServices } from "../../../../src/app/compose/compose.js";
import type { AuditNote } from "../../../../src/domain/audit.js";
import { giteaReviewStage } from "../../../forges/gitea/review-stage.js";
import { pullwright } from "../../../support/command-line.js";
import { startFakeAnthropic } from "../../../support/fake-anthropic.js";
import { temporaryFolder, writeFiles } from "../../../support/folders.js";
import { startGitea } from "../../../support/gitea.js";
import { BUGGY_CHANGE, MENDED_CHANGE, reviewing, roleOf, SHOP } from "../../../support/scripted-review.js";
import { startServe } from "../../../support/served.js";
import { eventually, MODEL } from "./scene.js";

const gitea = await startGitea();
afterAll(gitea.stop);

async function scene() {
  const repository = await gitea.createRepository(SHOP);
  const model = await startFakeAnthropic(reviewing());
  onTestFinished(() => model.close());
  const home = temporaryFolder();
  const work = { kind: "gitea", url: gitea.url, repositories: [repository.path], webhookSecretVariable: "HOOK" };
  // No poll comes after the first, so the rest is the work of webhooks.
  const settings = { forges: { work }, models: MODEL, review: { automatic: true }, service: { pollSeconds: 3600 } };
  writeFiles(home, { "config.yml": JSON.stringify(settings) });
  const launch = { home, variables: { ...model.variables, GITEA_TOKEN: gitea.users.bot.token, HOOK: "a secret" } };
  const summaries = async (number: number) =>
    (await repository.comments(number)).flatMap(({ user, body }) => (user.login === "bot" ? body : []));
  return { repository, model, launch, summaries, stage: await giteaReviewStage(gitea, repository) };
}

test("a bug gets one reproduced finding on its line, a fix resolves it, and a dismissed one does not return", async () => {
  const { repository, model, launch, summaries, stage } = await scene();
  const served = await startServe(launch);
  onTestFinished(async () => void (await served.stop()));
  await eventually(() => expect(served.output.stderr).toContain("Reviews are on"));
  await repository.addWebhook(served.webhooks.work ?? "", "a secret");
  const says = (number: number, text: string) =>
    eventually(async () =>
      expect(await summaries(number), served.output.stderr).toEqual([expect.stringContaining(text)]),
    );
  const threadSays = (number: number, text: RegExp) =>
    eventually(async () =>
      expect(await stage.threads(number)).toEqual([
        { path: "src/price.js", line: 3, body: expect.stringMatching(text) },
      ]),
    );
  async function proposeBug(branch: string) {
    await repository.commit(branch, BUGGY_CHANGE, branch);
    return stage.propose("writer", branch);
  }

  const first = await proposeBug("first");
  await says(first, "1 open finding");
  await threadSays(first, /reproduced by a test · advisory.*discounted\(100\), 90.*\(tested.*\+ {2}if \(total >= 100/s);
  const mended = await repository.commit("first", MENDED_CHANGE);
  await says(first, "no open findings");
  await threadSays(first, new RegExp(`^\\*\\*Resolved: fixed in ${mended.slice(0, 10)}`));

  await repository.commit("first", BUGGY_CHANGE);
  await says(first, "1 open finding");
  await stage.react(first, 1, "reviewer", false);
  await repository.comment(first, "That boundary is meant.");
  await says(first, "Dismissed by reviewer");

  const asked = model.requests.length;
  const second = await proposeBug("second");
  await says(second, "no open findings");
  expect(await stage.threads(second)).toEqual([]);
  expect(model.requests.slice(asked).map(roleOf)).not.toContain("verify");
  const reviews = await repository.api<{ state: string }[]>("writer", "GET", `/pulls/${first}/reviews`);
  expect(reviews.map(({ state }) => state)).toEqual(["COMMENT", "COMMENT"]);

  const { suppressions } = (await pullwright(["suppressions", "list", "--json", "--repo", repository.path], launch))
    .json;
  expect(suppressions).toMatchObject([
    { finding: { path: "src/price.js" }, dismissal: { by: "reviewer", how: "reaction" } },
  ]);
  expect((await pullwright(["suppressions", "undo", suppressions[0].id], launch)).code).toBe(0);
});

test("the command line reviews a fork's pull request without running it, and posts only when asked", async () => {
  const { repository, launch, summaries, stage } = await scene();
  await repository.commit("topic", BUGGY_CHANGE);
  const number = await stage.propose("outsider", "topic", { inFork: true });
  await repository.api("writer", "DELETE", "/branches/topic");
  const review = (...more: string[]) =>
    pullwright(["review", `${repository.url}/pulls/${number}/files`, "--json", ...more], launch);

  const { code, json } = await review();
  expect([code, json]).toMatchObject([
    0,
    { status: "reviewed", proof: null, findings: [{ line: 3, evidence: "reasoned" }] },
  ]);
  expect([await summaries(number), await stage.threads(number)]).toEqual([[], []]);
  expect((await review("--post")).json.runId).toBe(json.runId);
  expect([await summaries(number), await stage.threads(number)]).toMatchObject([{ length: 1 }, [{ line: 3 }]]);
  const { store, close } = await composeServices({ variables: { PULLWRIGHT_HOME: launch.home } });
  onTestFinished(close);
  const writes = (await store.audit.read(0, 100))
    .map(({ text }) => JSON.parse(text) as AuditNote)
    .filter(({ action }) => ["thread.open", "comment.create"].includes(action));
  const asked = { by: (await store.runs.get(json.runId))?.request.requestedBy, runId: json.runId };
  expect(writes).toMatchObject([asked, asked]);
});
