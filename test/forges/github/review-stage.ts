import { expect } from "vitest";
import type { ReviewStage } from "../contract/review-stage.js";
import type { githubStage } from "./stage.js";
import { USERS } from "./world.js";

export function githubReviewStage(stage: Awaited<ReturnType<typeof githubStage>>) {
  const { world, get } = stage;
  const at = (number: number, thread: number) => get(number).threads[thread] ?? expect.unreachable();
  return {
    ...stage,
    can: { suggest: true, resolve: true, dislike: true },
    propose: (by, branch, { body = "", inFork } = {}) =>
      world.open(USERS[by], { title: "A change", body }, { branch, draft: false, inFork }).number,
    threads: (number) =>
      get(number).threads.map(({ path = "", line, startLine = line, comments }) => {
        const body = comments[0]?.body ?? "";
        return { path, line, body, replaces: /^`{3,}suggestion$/m.test(body) ? [startLine, line] : undefined };
      }),
    react(number, thread, by, approves) {
      const others = at(number, thread).reactions ?? [{ user: USERS.reviewer, content: "eyes" }];
      at(number, thread).reactions = [...others, { user: USERS[by], content: approves ? "+1" : "-1" }];
    },
    reviewStatus(number) {
      const head = world.branches.get(get(number).pull?.branch ?? "");
      const found = world.statuses.findLast(({ sha, context }) => sha === head && context === "pullwright/review");
      return found && { state: found.state, description: found.description ?? "" };
    },
    answer: (number, thread, by, body) => at(number, thread).comments.push(world.note(USERS[by], body)),
    resolve: (number, thread, by) => Object.assign(at(number, thread), { isResolved: true, resolvedBy: USERS[by] }),
  } satisfies ReviewStage;
}
