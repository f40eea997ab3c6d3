import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { plainTrace } from "../../../src/forges/gitlab/trace.js";
import { hintsOf } from "../contract/shared-checks.js";
import { found } from "./fake-http.js";
import { newCommit, PATH, signed, USERS, type User } from "./fake-state.js";
import { connect, forgeStage, SIGNING_SECRET } from "./stage.js";

const BRANCH = "pullwright/fix";
const REQUEST = { title: "Fix", body: "Fixed.", marker: "run:1", branch: BRANCH, base: "main", draft: false };
const { agent, writer, reviewer, outsider } = USERS;

async function withMergeRequest() {
  const stage = await forgeStage();
  const { project, forge } = stage;
  const repository = forge.repository(PATH);
  const commit = project.push(BRANCH);
  const pullRequest = await repository.createPullRequest(REQUEST);
  const jobs = async () =>
    Object.fromEntries((await repository.ciJobs(pullRequest)).map(({ name, state }) => [name, state]));
  return {
    stage,
    project,
    forge,
    repository,
    commit,
    pullRequest,
    jobs,
    item: found(project.find("merge_request", 1)),
  };
}

describe("quick actions", () => {
  it("are run by the fake, as by GitLab", async () => {
    const { project, item } = await withMergeRequest();
    project.note(item, writer, "Fine.\n/Mer\rge");
    expect([item.state, project.quickActions]).toEqual(["merged", ["/merge"]]);
  });

  it("cannot be triggered by any text, through any call that writes one", async () => {
    const { stage, project, forge, repository } = await withMergeRequest();
    const issue = project.open("issue", outsider, "Bug", null);
    await stage.commentOnLine(1, "reviewer", 1, "Why?");
    const [thread = expect.unreachable()] = await repository.reviewThreads(1);
    const pieces = ["/merge", "/CLOSE", "/approve ", "/", "close", "\n", "\r", "\r\n", "\0", " ", "\t", "```", "x"];
    const texts = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 7 }).map((parts) => parts.join(""));

    async function writeEverywhere(body: string) {
      const branch = newCommit();
      project.push(branch);
      await repository.createPullRequest({ ...REQUEST, branch, body });
      await repository.updatePullRequest(1, { ...REQUEST, body });
      await repository.reply(1, thread, body, "reply");
      for (const discussion of [repository.discussion(1), forge.issues.discussion(`${PATH}#${issue.iid}`)]) {
        await discussion.edit((await discussion.create(body, "status")).id, body, "status");
      }
      expect(project.quickActions).toEqual([]);
    }
    const examples: [string][] = [["/merge"], ["a\n\r/close"], ["\0 /merge"], ["/mer\rge"], ["a\n\n/approve\n"]];
    await fc.assert(fc.asyncProperty(texts, writeEverywhere), { seed: 5, numRuns: 40, examples });
  });
});

describe("GitLab's CI", () => {
  it("tells manual, optional, waiting and cancelled jobs apart", async () => {
    const { project, commit, jobs } = await withMergeRequest();
    const pipeline = project.addPipeline(commit, BRANCH);
    for (const status of ["manual", "skipped", "canceled", "waiting_for_resource", "created"]) {
      project.addJob(pipeline, { name: status, status });
    }
    project.addJob(pipeline, { name: "optional", status: "manual", allow_failure: true });
    project.addJob(pipeline, { name: "may fail", status: "failed", allow_failure: true });
    project.addJob(pipeline, { name: "jenkins", status: "failed", kind: "status" });
    expect(await jobs()).toEqual({
      ...{ manual: "awaiting_approval", canceled: "failed", jenkins: "failed" },
      ...{ waiting_for_resource: "pending", created: "pending" },
      ...{ skipped: "ignored", optional: "ignored", "may fail": "ignored" },
    });
    pipeline.status = "manual";
    expect(await jobs()).toMatchObject({ created: "awaiting_approval" });
  });

  it("follows a bridge into a child pipeline, but not into another project", async () => {
    const { project, repository, pullRequest, commit, jobs } = await withMergeRequest();
    const parent = project.addPipeline(commit, BRANCH);
    const child = project.addPipeline(commit, BRANCH, { source: "parent_pipeline" });
    const foreign = project.addPipeline(newCommit(), "main", { project_id: 5 });
    const log =
      "\x1b[0Ksection_start:17:step_script\r\x1b[0K\x1b[31;1mFAIL\x1b[0m a\r\n\x1b[0Ksection_end:18:step_script\r\x1b[0K\n";
    project.addJob(child, { name: "unit", status: "failed", log });
    project.addJob(foreign, { name: "secret", status: "failed" });
    project.addJob(parent, { kind: "bridge", name: "web", status: "success", downstream: child });
    project.addJob(parent, { kind: "bridge", name: "deploy", status: "failed", downstream: foreign });
    project.addJob(parent, { kind: "bridge", name: "later", status: "created" });
    expect(await jobs()).toEqual({ "web / unit": "failed", deploy: "failed", later: "pending" });

    const all = await repository.ciJobs(pullRequest);
    expect(await Promise.all(all.map((job) => repository.ciLog(job)))).toEqual([undefined, undefined, "FAIL a\n"]);
    const unit = found(all.at(-1));
    expect([await repository.retryJob(unit), await repository.retryJob(unit)]).toEqual([true, false]);
  });

  it("joins a line that the runner cut, even inside a character, but never across streams", () => {
    const entries = [
      "01O caf\xC3",
      "01O+\xA9 is wrong",
      "00O+section_end:18:step_script\r",
      "00O+Cleaning up",
      "01E Bye",
    ];
    const trace = entries.map((entry) => `2026-01-21T09:47:05.094219Z ${entry}\n`).join("");
    expect(plainTrace(Buffer.from(trace, "latin1"))).toBe("café is wrong\nCleaning up\nBye\n");
    expect(plainTrace(Buffer.from("section_start:17:a\r\x1b[0KNo header\n\nhere"))).toBe("No header\n\nhere");
  });

  it("counts a merged-results pipeline only while it is of the head", async () => {
    const { project, commit, jobs } = await withMergeRequest();
    function run(head: string, status: string) {
      const pipeline = project.addPipeline(newCommit(), "refs/merge-requests/1/merge");
      project.parents.set(pipeline.sha, [newCommit(), head]);
      project.addJob(pipeline, { name: "test", status });
    }
    run(newCommit(), "success");
    project.addJob(project.addPipeline(newCommit(), BRANCH), { name: "old", status: "success" });
    expect(await jobs()).toEqual({});
    run(commit, "failed");
    expect(await jobs()).toEqual({ test: "failed" });
  });

  it("reports a pipeline that failed before it had a job, until it is run anew", async () => {
    const { project, commit, jobs } = await withMergeRequest();
    project.addPipeline(commit, BRANCH, { status: "failed" });
    expect(await jobs()).toEqual({ pipeline: "failed" });
    project.addJob(project.addPipeline(commit, BRANCH), { name: "test", status: "success" });
    expect(await jobs()).toEqual({ test: "passed" });
  });
});

describe("GitLab's merge requests", () => {
  it("knows the head, but not the conflicts, before the diff is made", async () => {
    const { pullRequest, commit } = await withMergeRequest();
    expect(pullRequest).toMatchObject({ headCommit: commit, conflicts: undefined });
  });

  it("takes no fork's branch of the same name for its own", async () => {
    const { project, repository } = await withMergeRequest();
    const fields = { source_branch: BRANCH, target_branch: "main", source_project_id: 5 };
    project.open("merge_request", outsider, "Mine", null, fields);
    expect(await repository.findPullRequests(BRANCH)).toMatchObject([{ number: 1 }]);
  });

  it("keeps the reviewers whom people asked, and never asks the agent", async () => {
    const { repository, item } = await withMergeRequest();
    item.fields.reviewers = [writer];
    await repository.requestReviewers(1, [`@${agent.username}`, "@Re.Viewer"]);
    expect(item.fields.reviewers).toEqual([writer, reviewer]);
  });

  it("takes neither an old remark for a review's summary, nor an internal note for a comment", async () => {
    const { project, repository, item } = await withMergeRequest();
    project.note(item, reviewer, "I will look tomorrow.");
    project.wait(60_000);
    project.note(item, reviewer, "The customer is unhappy.", { internal: true });
    project.note(item, outsider, "requested changes");
    project.note(item, reviewer, "requested changes", { system: true });
    expect(await repository.reviewThreads(1)).toEqual([]);
    expect((await repository.discussion(1).list()).map(({ author }) => author.name)).toEqual(["re.viewer", "outsider"]);
  });
});

describe("GitLab's issues", () => {
  it("reads uploads and links, and sees in a delivery the text that it reads", async () => {
    const { stage, project, forge } = await withMergeRequest();
    const file = `${"a".repeat(32)}/büg.png`;
    project.uploads.set(file, "picture");
    const links = [false, true].map(
      (confidential) => project.open("issue", writer, "Other", null, { confidential }).iid,
    );
    const issue = project.open("issue", writer, "Bug", `See ![it](/uploads/${file}).`, { links });
    project.label(issue, writer, "pullwright", true);

    const ticket = await forge.issues.read(`${PATH}#3`);
    expect(ticket.links).toEqual([{ id: `${PATH}#1`, title: "Other", relation: "is blocked by" }]);
    expect(ticket.lastEdit).toBeUndefined();
    const [upload = expect.unreachable()] = ticket.attachments;
    expect(upload).toMatchObject({ name: "büg.png", mediaType: "image/png" });
    expect([String(await upload.read(7)), await upload.read(6)]).toEqual(["picture", undefined]);
    expect((await hintsOf(forge, stage)).at(-1)).toMatchObject({ seen: { title: "Bug", body: ticket.body } });
  });

  it("finds an upload however it is linked, unless the link is hidden", async () => {
    const { project, forge } = await withMergeRequest();
    const [a, b, c, d] = [..."abcd"].map((digit) => `/uploads/${digit.repeat(32)}`);
    const body = `[log](${a}/b%C3%BCg.log "Log") <img src="${b}/b.png"> ![c](/-/project/77${c}/c.png)\n\n<!-- [d](${d}/d.txt) -->`;
    project.open("issue", writer, "Bug", body);
    const { attachments } = await forge.issues.read(`${PATH}#1`);
    expect(attachments.map(({ name }) => name)).toEqual(["büg.log", "b.png", "c.png"]);
  });

  it("does not claim to know the text from a delivery that has rewritten an image's address", async () => {
    const { stage, project, forge } = await withMergeRequest();
    project.label(project.open("issue", outsider, "Bug", "See ![it](docs/a.png)."), writer, "pullwright", true);
    expect((await hintsOf(forge, stage)).at(-1)).toEqual({ about: "ticket", ticketId: `${PATH}#1` });
  });

  it.each(["task", "checklist item", "task table item"])(
    "counts a ticked %s as an edit that vouches for no other's text",
    async (kind) => {
      const { project, forge } = await withMergeRequest();
      const issue = project.open("issue", outsider, "Bug", "- [x] Sums match\n\nAnd something else.");
      async function afterTick(by: User) {
        project.note(issue, by, `marked the ${kind} **Sums match** as completed`, { system: true });
        return (await forge.issues.read(`${PATH}#1`)).lastEdit;
      }
      expect(await afterTick(outsider)).toMatchObject({ by: { name: "outsider" } });
      expect(await afterTick(writer)).toEqual({ at: expect.any(Number), by: undefined });
    },
  );

  it("tells when a comment was edited", async () => {
    const { project, forge } = await withMergeRequest();
    const discussion = forge.issues.discussion(`${PATH}#${project.open("issue", writer, "Bug", null).iid}`);
    const { id, createdAt, editedAt } = await discussion.create("One.", "status");
    expect(editedAt).toBeUndefined();
    await discussion.edit(id, "Two.", "status");
    expect((await discussion.list())[0]?.editedAt).toBeGreaterThan(createdAt);
  });

  it("credits an assignment to the person who added the agent", async () => {
    const { project, forge } = await withMergeRequest();
    const issue = Object.assign(project.open("issue", reviewer, "Bug", null), { assignees: [agent] });
    const giver = async () => (await forge.issues.read(`${PATH}#1`)).trigger?.by.name;
    expect(await giver()).toBe("re.viewer");
    project.note(issue, outsider, `assigned to @writer and @${agent.username}`, { system: true });
    project.note(issue, writer, `assigned to @${agent.username}2 and unassigned @writer`, { system: true });
    project.note(issue, writer, `assigned to @${agent.username}`);
    expect(await giver()).toBe("outsider");
  });
});

describe("a connection to GitLab", () => {
  const forge = connect({ url: "https://git.example/lab/", secret: SIGNING_SECRET });

  it.each([
    ["https://git.example/lab/acme/web/shop/-/issues/7?x=1", PATH, `${PATH}#7`],
    ["https://GIT.example/lab/Acme/Web/Shop/-/work_items/7", PATH, `${PATH}#7`],
    ["https://git.example/lab/acme/web/shop/issues/7", PATH, `${PATH}#7`],
    ["https://git.example/lab/acme/web/shop/-/merge_requests/7/diffs", PATH, undefined],
    ["git@git.example:acme/web/shop.git", PATH, undefined],
    ["ssh://git@git.example:2222/acme/issues.git", "acme/issues", undefined],
    ["https://git.example/lab/groups/acme/-/work_items/7", undefined, undefined],
    ["https://git.example/laboratory/acme/shop/-/issues/7", undefined, undefined],
    ["https://git.example.org/lab/acme/shop/-/issues/7", undefined, undefined],
  ])("locates %s", (url, path, ticket) => {
    expect([forge.locate(url), forge.issues.locate(url)]).toEqual([path, ticket]);
  });

  it("refuses a signed delivery that is altered or stale, and accepts one of several signatures", () => {
    const plain = { headers: { "webhook-id": "1" }, body: Buffer.from("{}") };
    const { headers, body } = signed(plain, SIGNING_SECRET);
    const several = { ...headers, "webhook-signature": `v1,old ${headers["webhook-signature"]}` };
    expect(forge.readDelivery({ headers: several, body })).toMatchObject({ ok: true, id: "1", hints: [] });
    for (const delivery of [
      { headers, body: Buffer.from("{ }") },
      { headers: { ...headers, "webhook-id": "2" }, body },
      signed(plain, SIGNING_SECRET, Date.now() - 3_600_000),
      signed(plain, `whsec_${btoa("another key")}`),
    ]) {
      expect(forge.readDelivery(delivery)).toEqual({ ok: false, problem: "signature" });
    }
  });

  it("does not pass off a pipeline's event as the agent's own", async () => {
    const { project, forge, commit } = await withMergeRequest();
    project.addJob(project.addPipeline(commit, BRANCH), { name: "test", status: "failed" });
    const reading = forge.readDelivery(found(project.deliveries.at(-1)));
    expect(reading).toMatchObject({ sender: undefined, hints: [{ about: "commit", commit }] });
  });

  it("says that a repository is empty, though it names a default branch", async () => {
    const { project, repository } = await withMergeRequest();
    project.isEmpty = true;
    expect(await repository.diagnose()).toMatchObject([{ status: "problem", cure: "Push a first commit." }]);
  });

  it("says what is wrong with the token", async () => {
    const { project, repository } = await withMergeRequest();
    const [refused] = await connect(project, {}, "revoked").repository(PATH).diagnose();
    expect(refused).toMatchObject({ status: "problem", detail: expect.stringContaining("401") });
    project.token.expires_at = new Date().toISOString().slice(0, 10);
    expect((await repository.diagnose())[0]).toMatchObject({ status: "warning", cure: "Rotate it." });
    project.token.scopes = ["read_api"];
    expect((await repository.diagnose())[0]).toMatchObject({
      status: "problem",
      detail: "The token lacks the scope api.",
    });
    expect(() => connect(project, {}, "")).toThrow(
      expect.objectContaining({ cure: expect.stringContaining("GITLAB_TOKEN") }),
    );
  });
});
