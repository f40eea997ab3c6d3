import { afterAll, beforeAll, expect, test } from "vitest";
import { campaignDrill } from "../support/campaign-drill.js";
import { makeFolder, removeFolder } from "../support/folders.js";
import { type Gitea, startGitea } from "../support/gitea.js";

const home = makeFolder();
let gitea: Gitea;
let drill: Awaited<ReturnType<typeof campaignDrill>>;

beforeAll(async () => {
  gitea = await startGitea({ pageSize: 4 });
  const archived = await gitea.createRepository(undefined, { name: "svc-archived" });
  await archived.api("writer", "PATCH", "", { archived: true });
  drill = await campaignDrill(gitea, {
    home,
    kinds: ["plain", "missed", "done", "puzzling", "broken", "odd"],
    limits: { pilot: 2, wave: 2, minSuccessPercent: 50 },
  });
});

afterAll(async () => {
  await drill?.close();
  await gitea?.stop();
  removeFolder(home);
});

test("a bad codemod stops at the pilot, with no pull request and no model", () => {
  expect(drill.bad).toMatchObject({
    status: "halted",
    reason: "2 of 2 failed in the pilot, and at least 50% must succeed.",
    counts: { failed: 2, pending: 4 },
    causes: [{ cause: "proof_failed", count: 2 }],
    pullRequests: 0,
    requests: 0,
  });
});

test("the mended campaign ends with the right pull requests and causes", () => {
  expect(drill.wrong).toEqual([]);
  expect(drill.good).toMatchObject({ status: "finished", round: 2, counts: { ready: 3, failed: 2, unchanged: 1 } });
  expect(drill.good.repositories.map(({ wave }) => wave)).toEqual([0, 0, 1, 1, 1, 2]);
});

test("the agent is told what the codemod did, and what still fails", () => {
  expect(drill.openings.get("missed")).toMatch(
    /already changed these files: src\/greet.sh.*! git grep -n old_log.*src\/other.sh:2:old_log bye/,
  );
  expect(drill.openings.get("broken")).toMatch(/verdict is failed.*greet.test.js/);
});

test("running again updates the pull request whose base has moved, and pays for nothing twice", () => {
  expect(drill.again).toMatchObject({ round: 3, added: 0, requests: 0, costUsd: 0, updated: ["acme/svc-01-plain"] });
  expect(drill.again.counts).toEqual(drill.good.counts);
});

test("escalating opens one issue for each stuck repository, and mentions only its owners", async () => {
  const issuesOf = (index: number) =>
    drill.estate[index]?.api<{ body: string }[]>("writer", "GET", "/issues?type=issues&state=all");
  const { repositories } = await drill.desk.steer("new-log", { action: "escalate" });
  await drill.desk.steer("new-log", { action: "escalate" });

  const owners = repositories.flatMap(({ escalation }) => escalation?.owners ?? []);
  expect(owners).toEqual(["@reviewer", "@writer"]);
  const [puzzling] = (await issuesOf(3)) ?? [];
  expect(puzzling?.body.match(/@\w+/g)).toEqual(["@reviewer"]);
  expect(puzzling?.body).toContain("May it change?");
  expect([(await issuesOf(3))?.length, (await issuesOf(5))?.length, (await issuesOf(0))?.length]).toEqual([1, 1, 0]);
});

test("a pull request that people have merged or closed is not opened again", async () => {
  const [plain, missed] = drill.estate;
  await plain?.close(1);
  await missed?.merge(1);
  for (const repository of [plain, missed]) await repository?.commit("main", { "src/later.sh": 'old_log "later"\n' });
  const { repositories } = await drill.run();
  expect(repositories.filter(({ escalation }) => escalation)).toHaveLength(2);
  expect(repositories.slice(0, 2)).toMatchObject([{ cause: "closed" }, { status: "unchanged" }]);
  expect([(await plain?.pullRequests())?.length, (await missed?.pullRequests())?.length]).toEqual([1, 1]);
});
