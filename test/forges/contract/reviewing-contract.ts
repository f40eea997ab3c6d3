import { describe, expect, it } from "vitest";
import type { ReviewStage } from "./review-stage.js";
import { eventually } from "./shared-checks.js";

/** What every forge must do for the reviewer. `setUp` is called inside each test. */
export function describeReviewingContract(name: string, setUp: () => Promise<ReviewStage>) {
  describe(`${name} for the reviewer`, () => {
    it("lists everyone's open pull requests, and tells a fork's", async () => {
      const stage = await setUp();
      const repository = stage.forge.repository(stage.path);
      const [commit, forked] = [await stage.push("topic"), await stage.push("elsewhere")];
      const own = await stage.propose("writer", "topic", { body: "Closes #9." });
      const fork = await stage.propose("outsider", "elsewhere", { inFork: true });
      expect(await repository.pullRequest(own)).toMatchObject({ body: "Closes #9.", fromFork: false });
      expect(await repository.pullRequest(fork)).toMatchObject({
        fromFork: true,
        headCommit: forked,
        headRef: expect.stringMatching(`^refs/(pull|merge-requests)/${fork}/`),
      });
      expect(await repository.openPullRequests()).toHaveLength(2);
      await stage.close(fork);
      expect(await repository.openPullRequests()).toMatchObject([{ number: own, headCommit: commit }]);
    });

    it("comments on a line with a suggestion, reads the thumbs, ends the thread and sets a status", async () => {
      const stage = await setUp();
      const { accounts, can } = stage;
      const repository = stage.forge.repository(stage.path);
      const commit = await stage.push("topic");
      const number = await stage.propose("writer", "topic");
      const place = { path: "notes.txt", oldPath: "notes.txt", commit };
      const suggestion = { line: 1, original: ["one", "two"], replacement: "// <T> ```\n@uno" };
      await repository.commentOnLine(number, { ...place, line: 2, body: "Wrong.", marker: "finding:a", suggestion });
      await repository.commentOnLine(number, { ...place, line: 3, body: "Also wrong.", marker: "finding:b" });

      const [first, second] = await stage.threads(number);
      expect(first?.replaces).toEqual(can.suggest ? [1, 2] : undefined);
      expect(first?.body).toContain(can.suggest ? "\n// <T> ```\n@uno\n````\n" : "````diff\n-one\n-two\n+// <T> ```\n");
      expect(second).toMatchObject({ path: "notes.txt", line: 3 });
      const [thread = expect.unreachable()] = await repository.reviewThreads(number);
      expect(thread).toMatchObject({
        settled: false,
        comments: [{ author: { id: accounts.agent.id }, marker: "finding:a" }],
      });
      expect(await repository.discussion(number).list()).toEqual([]);

      await stage.react(number, 0, "writer", true);
      if (can.dislike) await stage.react(number, 0, "outsider", false);
      expect(await repository.reactions(number, thread)).toMatchObject([
        { by: { id: accounts.writer.id }, approves: true },
        ...(can.dislike ? [{ by: { id: accounts.outsider.id }, approves: false }] : []),
      ]);

      await repository.endThread(number, thread, { as: "fixed", body: "Fixed.", marker: "finding:a:fixed" });
      await stage.resolve?.(number, 1, "reviewer");
      const [ended, other] = await repository.reviewThreads(number);
      expect(ended).toMatchObject({ settled: can.resolve, comments: [{ body: "Fixed.", marker: "finding:a:fixed" }] });
      expect(other?.resolvedBy?.id).toBe(stage.resolve && accounts.reviewer.id);

      const pullRequest = await repository.pullRequest(number);
      const status = { state: "failure", description: "1 blocking finding." } as const;
      await repository.setReviewStatus(pullRequest, status);
      await eventually(async () => stage.reviewStatus(number)).toEqual(status);
      expect(await repository.ciJobs(pullRequest)).toEqual([]);
    });
  });
}
