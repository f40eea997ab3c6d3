import { reviewJob } from "../../../ports/agenda.js";
import type { Hint } from "../../../ports/webhook.js";
import type { Services } from "../../services.js";
import type { Installation } from "../ticket-case.js";
import { learnLessons } from "./lessons.js";
import { createReviewPoller } from "./poller.js";
import { reviewedRepositories } from "./served.js";
import { lookAtPullRequest } from "./watch.js";

/** What the service does for reviews on one forge. Each takes its job's key, and does nothing where reviews are off. */
export function reviewErrands(services: Services, installation: Installation, name: string) {
  const { store } = services;
  const repositories = reviewedRepositories(services, installation, name);
  return {
    poll: createReviewPoller(store, repositories),

    async followHint(key: string): Promise<void> {
      const hint = JSON.parse(key) as Hint;
      if (hint.about !== "pull_request") return;
      const path = repositories.spelled(hint.repository);
      if (path) await store.agenda.add([reviewJob({ name, path }, hint.number)]);
    },

    async look(key: string): Promise<void> {
      const split = key.lastIndexOf("!");
      const served = await repositories.open(key.slice(0, split));
      if (served) await lookAtPullRequest(services, served, Number(key.slice(split + 1)));
    },

    async learn(path: string): Promise<void> {
      const served = await repositories.open(path);
      if (served) await learnLessons(services, served);
    },
  };
}
