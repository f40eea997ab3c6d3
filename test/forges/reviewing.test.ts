import { expect, test } from "vitest";
import { azureReviewStage } from "./azure/review-stage.js";
import { azureStage } from "./azure/stage.js";
import { describeReviewingContract } from "./contract/reviewing-contract.js";
import { githubReviewStage } from "./github/review-stage.js";
import { githubStage } from "./github/stage.js";
import { gitlabReviewStage } from "./gitlab/review-stage.js";
import { forgeStage } from "./gitlab/stage.js";

describeReviewingContract("GitHub", async () => githubReviewStage(await githubStage("app")));
describeReviewingContract("GitLab", async () => gitlabReviewStage(await forgeStage()));
describeReviewingContract("Azure DevOps", async () => azureReviewStage(await azureStage()));

const COMMENT = { path: "notes.txt", oldPath: "old.txt", line: 2, body: "Wrong.", marker: "finding:a" };

test("GitLab gets both numbers of an unchanged line, and no suggestion that could be a quick action", async () => {
  const stage = gitlabReviewStage(await forgeStage());
  const commit = await stage.push("topic");
  const number = stage.propose("writer", "topic");
  const repository = stage.forge.repository(stage.path);
  const suggestion = { line: 2, original: ["two"], replacement: "/merge" };
  await repository.commentOnLine(number, { ...COMMENT, commit, oldLine: 7, suggestion });
  const position = { old_path: "old.txt", new_path: "notes.txt", old_line: 7, new_line: 2 };
  expect(stage.project.find("merge_request", number)?.notes).toMatchObject([{ position }]);
  expect(stage.threads(number)).toMatchObject([{ replaces: undefined, body: expect.stringContaining("+/merge") }]);
  expect(stage.project.quickActions).toEqual([]);
  const early = repository.commentOnLine(number, { ...COMMENT, commit: "newer" });
  await expect(early).rejects.toMatchObject({ failure: "unavailable" });
});

test("Azure DevOps gets the whole of the lines that a suggestion replaces, and the change to track", async () => {
  const stage = azureReviewStage(await azureStage());
  const commit = stage.push("topic");
  const number = stage.propose("writer", "topic");
  const repository = stage.forge.repository(stage.path);
  const suggestion = { line: 1, original: ["one", "a 🚀"], replacement: "uno" };
  await repository.commentOnLine(number, { ...COMMENT, commit, suggestion });
  expect(stage.pull(number).threads).toMatchObject([
    {
      threadContext: { rightFileStart: { line: 1, offset: 1 }, rightFileEnd: { line: 2, offset: 5 } },
      pullRequestThreadContext: { changeTrackingId: 4, iterationContext: { secondComparingIteration: 2 } },
    },
  ]);
  const elsewhere = repository.commentOnLine(number, { ...COMMENT, commit, path: "other.txt" });
  await expect(elsewhere).rejects.toMatchObject({ failure: "rejected" });
});
