import { expect } from "vitest";
import type { ReviewStage } from "../contract/review-stage.js";
import type { azureStage } from "./stage.js";
import { PEOPLE } from "./world.js";

type Position = { line: number; offset: number };
type Context = { filePath: string; rightFileStart: Position; rightFileEnd: Position };

export function azureReviewStage(stage: Awaited<ReturnType<typeof azureStage>>) {
  const { world, pull } = stage;
  const onLines = (number: number) => pull(number).threads.filter(({ threadContext }) => threadContext);
  const at = (number: number, thread: number) => onLines(number)[thread]?.comments ?? expect.unreachable();
  return {
    ...stage,
    can: { suggest: true, resolve: true, dislike: false },
    propose(by, branch, { body: description = "", inFork } = {}) {
      const made = { pullRequestId: world.pulls.length + 1, createdBy: PEOPLE[by], creationDate: world.now() };
      const refs = { sourceRefName: `refs/heads/${branch}`, targetRefName: "refs/heads/main" };
      const shown = { ...made, ...refs, title: "A change", description, status: "active", forkSource: inFork && {} };
      return world.pulls.push({ shown, threads: [], labels: [], reviewers: [], statuses: [] });
    },
    threads: (number) =>
      onLines(number).map(({ threadContext, comments }) => {
        const { filePath, rightFileStart: start, rightFileEnd: end } = threadContext as Context;
        const body = comments[0]?.content ?? "";
        const replaces = /^`{3,}suggestion$/m.test(body) ? ([start.line, end.line] as [number, number]) : undefined;
        return { path: filePath.slice(1), line: start.line, body, replaces };
      }),
    react(number, thread, by) {
      const opening = at(number, thread)[0] as { usersLiked?: object[] };
      opening.usersLiked = [...(opening.usersLiked ?? []), PEOPLE[by]];
    },
    reviewStatus(number) {
      const found = pull(number).statuses.findLast(({ context }) => "name" in context && context.name === "review");
      return found && { state: found.state === "failed" ? "failure" : "success", description: found.description ?? "" };
    },
    answer(number, thread, by, body) {
      const comments = at(number, thread);
      comments.push(world.note(PEOPLE[by], body, comments.length + 1));
    },
  } satisfies ReviewStage;
}
