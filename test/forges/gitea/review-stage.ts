import { expect } from "vitest";
import type { Gitea, GiteaRepository } from "../../support/gitea.js";
import type { ReviewStage } from "../contract/review-stage.js";
import { connect } from "./stage.js";

export async function giteaReviewStage(gitea: Gitea, given?: GiteaRepository) {
  const repository = given ?? (await gitea.createRepository());
  const { path } = repository;
  let pushes = 0;
  const openings = async (number: number) =>
    (await repository.reviewComments(number)).filter(({ body }) => !body.startsWith("<!-- pullwright-thread"));
  return {
    forge: connect(gitea, path),
    path,
    accounts: { ...gitea.users, agent: gitea.users.bot },
    can: { suggest: false, resolve: false, dislike: true },
    push: (branch) => repository.commit(branch, { "notes.txt": `one\ntwo\npush ${++pushes}\n` }),
    close: repository.close,
    async propose(by, branch, { body = "", inFork } = {}) {
      if (inFork) await repository.api(by, "POST", "/forks", {});
      const json = { title: "A change", body, base: "main", head: inFork ? `${by}:${branch}` : branch };
      return (await repository.api<{ number: number }>(by, "POST", "/pulls", json)).number;
    },
    threads: async (number) =>
      (await openings(number)).map(({ path, position, body }) => ({ path, line: position, body })),
    async react(number, thread, by, approves) {
      const { id } = (await openings(number))[thread] ?? expect.unreachable();
      await repository.api(by, "POST", `/issues/comments/${id}/reactions`, { content: approves ? "+1" : "-1" });
    },
    async reviewStatus(number) {
      const statuses = await repository.statuses((await repository.pullRequest(number)).head.sha);
      const found = statuses.find(({ context }) => context === "pullwright/review");
      return found && { state: found.status, description: found.description };
    },
  } satisfies ReviewStage;
}
