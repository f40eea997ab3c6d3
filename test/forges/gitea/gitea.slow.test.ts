import { createHmac } from "node:crypto";
import { afterAll, describe, expect, it } from "vitest";
import { startGitea } from "../../support/gitea.js";
import { describeForgeContract } from "../contract/forge-contract.js";
import { describeReviewingContract } from "../contract/reviewing-contract.js";
import { eventually } from "../contract/shared-checks.js";
import { describeTrackerContract } from "../contract/tracker-contract.js";
import { failNextJob } from "./actions-runner.js";
import { giteaReviewStage } from "./review-stage.js";
import { connect, forgeStage, PAGE_SIZE, SECRET, trackerStage } from "./stage.js";

const gitea = await startGitea({ pageSize: PAGE_SIZE });
afterAll(gitea.stop);

describeTrackerContract("Gitea", () => trackerStage(gitea));
describeForgeContract("Gitea", () => forgeStage(gitea));
describeReviewingContract("Gitea", () => giteaReviewStage(gitea));

const BRANCH = "pullwright/fix";
const REQUEST = { title: "Fix", body: "Fixed.", marker: "run:1", branch: BRANCH, base: "main", draft: false };
const TEXT = { title: "Bug", body: "It fails." };

async function withPullRequest(files: Record<string, string>) {
  const people = await gitea.createRepository({ "notes.txt": "one\ntwo\nthree\n" });
  await people.commit(BRANCH, files);
  const repository = connect(gitea, people.path).repository(people.path);
  return { people, repository, pullRequest: await repository.createPullRequest(REQUEST) };
}

describe("Gitea's own ways", () => {
  it("answers on a removed line and on a line that is gone, and sends nothing that was left pending", async () => {
    const { people, repository } = await withPullRequest({ "notes.txt": "one\nthree\nfour\nfive\n" });
    const comment = (place: object, body: string) => ({ path: "notes.txt", ...place, body });
    const comments = [comment({ old_position: 2 }, "Why remove this?"), comment({ new_position: 4 }, "Drop this.")];
    await people.api("reviewer", "POST", "/pulls/1/reviews", {
      event: "REQUEST_CHANGES",
      body: "See below.",
      comments,
    });
    await people.review(1, { event: "REQUEST_CHANGES", body: "One more thing." });
    for (const by of ["bot", "writer"] as const) {
      const unsent = { event: "PENDING", body: "Unsent.", comments: [comment({ new_position: 1 }, "Unsent.")] };
      await people.api(by, "POST", "/pulls/1/reviews", unsent);
    }
    await people.commit(BRANCH, { "notes.txt": "one\n" });

    for (const thread of await repository.reviewThreads(1)) await repository.reply(1, thread, "Done.", "reply");
    const threads = await repository.reviewThreads(1);
    expect(threads.map(({ comments }) => comments.map(({ body }) => body).join(" ")).sort()).toEqual([
      "Drop this. Done.",
      "One more thing. Done.",
      "See below. Done.",
      "Why remove this? Done.",
    ]);
    expect(threads.filter(({ settled }) => settled)).toEqual([]);
    const answers = (await people.reviewComments(1)).filter(({ user }) => user.login === "bot");
    expect(answers).toMatchObject([{ position: 0, original_position: 2 }, { position: 4 }]);
  });

  it("reads the log of an Actions job as an owner, and knows a merged branch that has been deleted", async () => {
    const workflow = "name: CI\non: push\njobs:\n  test:\n    runs-on: linux\n    steps:\n      - run: npm test\n";
    const { people, repository, pullRequest } = await withPullRequest({ ".gitea/workflows/ci.yml": workflow });
    await eventually(() => repository.ciJobs(pullRequest)).toMatchObject([{ state: "pending" }]);
    await failNextJob(gitea, people, ["npm test", "\x1b[31m1 failed\x1b[0m"]);
    await eventually(() => repository.ciJobs(pullRequest)).toMatchObject([{ state: "failed" }]);
    const [job = expect.unreachable()] = await repository.ciJobs(pullRequest);
    const asOwner = connect(gitea, people.path, {}, gitea.users.writer.token).repository(people.path);
    expect([await asOwner.ciLog(job), await repository.ciLog(job)]).toEqual(["npm test\n1 failed\n", undefined]);

    await people.merge(1, "squash");
    await people.api("writer", "DELETE", `/branches/${BRANCH}`);
    const { headCommit } = pullRequest;
    expect(await repository.findPullRequests(BRANCH)).toMatchObject([{ state: "merged", branch: BRANCH, headCommit }]);
  });

  it("does not take a member of a read-only team for a writer", async () => {
    const people = await gitea.createRepository();
    const units_map = { "repo.code": "read", "repo.issues": "write", "repo.pulls": "read" };
    const team = await gitea.api<{ id: number }>("writer", "POST", "/orgs/acme/teams", { name: "support", units_map });
    await gitea.api("writer", "PUT", `/teams/${team.id}/members/outsider`);
    await people.api("writer", "PUT", "/teams/support");
    const repository = connect(gitea, people.path).repository(people.path);
    const { outsider, reviewer } = gitea.users;
    await expect(repository.canWrite(outsider)).rejects.toThrow(/read-only teams \(support\)/);
    expect((await repository.diagnose())[0]).toMatchObject({ status: "problem" });

    await people.api("writer", "PUT", "/collaborators/bot", { permission: "admin" });
    const renamed = { id: outsider.id, name: reviewer.name };
    const answers = await Promise.all([outsider, reviewer, renamed].map((person) => repository.canWrite(person)));
    expect(answers).toEqual([false, true, false]);
    expect((await repository.diagnose())[0]).toMatchObject({ status: "ok" });
  });

  it("says what is wrong with the token", async () => {
    const { path } = await gitea.createRepository(null);
    const diagnose = async (token: string) => (await connect(gitea, path, {}, token).repository(path).diagnose())[0];
    const readOnly = await gitea.createToken("bot", ["write:repository", "read:issue", "read:user"]);
    expect(await diagnose(readOnly)).toMatchObject({
      status: "problem",
      detail: expect.stringContaining("write:issue"),
    });
    expect(await diagnose("revoked")).toMatchObject({ status: "problem", detail: expect.stringContaining("401") });
    expect(await diagnose(gitea.users.outsider.token)).toMatchObject({ detail: "outsider cannot push." });
  });

  it("reads a private issue's attachments and blockers", async () => {
    const people = await gitea.createRepository(null, { isPrivate: true });
    const [{ id }] = [await people.openIssue(TEXT), await people.openIssue({ ...TEXT, title: "First" })];
    await people.api("writer", "POST", "/issues/1/dependencies", {
      owner: "acme",
      repo: people.path.slice(5),
      index: 2,
    });
    const form = new FormData();
    form.set("attachment", new Blob(["a trace"]), "crash.log");
    await people.api("writer", "POST", "/issues/1/assets", form);

    const { links, attachments } = await connect(gitea, people.path).issues.read(id);
    expect(links).toEqual([{ id: `${people.path}#2`, title: "First", relation: "is blocked by" }]);
    expect((await connect(gitea, people.path).issues.read(`${people.path}#2`)).links).toMatchObject([
      { id, relation: "blocks" },
    ]);
    const [log = expect.unreachable()] = attachments;
    expect(log.createdAt).toBeGreaterThan(0);
    expect([log.mediaType, String(await log.read(7)), await log.read(6)]).toEqual(["text/plain", "a trace", undefined]);
  });

  it("lists no ticket for a label that the repository lacks, and swaps status labels", async () => {
    const people = await gitea.createRepository(null);
    const { id } = await people.openIssue(TEXT);
    await people.createLabel("Doing");
    const { issues } = connect(gitea, people.path, { label: "agent", statuses: { started: "doing", done: "shipped" } });
    expect(await issues.waiting()).toEqual([]);
    for (const [progress, name] of [
      ["started", "Doing"],
      ["in_review", "Doing"],
      ["done", "shipped"],
    ] as const) {
      await issues.move(id, progress);
      expect(await people.api("writer", "GET", "/issues/1/labels")).toMatchObject([{ name }]);
    }
  });

  it("works under a sub-path, with Forgejo's headers, and on no path but a repository's", () => {
    const forge = connect(gitea, "acme/Shop", { url: "https://git.example/code/" });
    expect(forge.issues.locate("https://git.example/code/ACME/shop/issues/7")).toBe("acme/Shop#7");
    expect(forge.issues.locate("https://git.example/code/acme/shop/pulls/7")).toBeUndefined();
    expect(forge.locate("git@git.example:acme/shop.git")).toBe("acme/Shop");
    expect(() => forge.repository("acme/..")).toThrow(/not the path of a repository/);

    const body = Buffer.from(JSON.stringify({ ref: "refs/heads/main", repository: { full_name: "acme/shop" } }));
    const signature = createHmac("sha256", SECRET).update(body).digest("hex");
    const headers = { "x-forgejo-signature": signature, "x-forgejo-event": "push", "x-forgejo-delivery": "1" };
    const hints = [{ about: "push", repository: "acme/Shop", branch: "main" }];
    expect(forge.readDelivery({ headers, body })).toMatchObject({ id: "1", hints });
  });
});
