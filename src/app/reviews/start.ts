import { randomBytes } from "node:crypto";
import { keyOf } from "../../domain/digest.js";
import type { ReviewRequest } from "../../domain/review.js";
import type { Run, RunRequest } from "../../domain/run.js";
import type { Ticket } from "../../domain/ticket.js";
import { pinRange } from "../../review/change/range.js";
import { withRepository } from "../repositories/with-repository.js";
import { runSettings } from "../runs/run-settings.js";
import type { Services } from "../services.js";

export interface ReviewOrder {
  /** The change's title and description. */
  readonly ticket: Ticket;
  readonly request: RunRequest & { readonly review: ReviewRequest };
  /** Start anew even if this change has a review. */
  readonly again: boolean;
}

/** The review of these commits: the one that exists, or a new one. A wrong call or configuration leaves no run behind. */
export function startReview(services: Services, order: ReviewOrder): Promise<{ run: Run; created: boolean }> {
  const { ticket, again } = order;
  return withRepository(services, order.request, async (repository) => {
    const request = { ...order.request, repo: repository.location };
    const { headCommit, pullRequest, trust, execute } = request.review;
    const { target, base } = await pinRange(repository, request.base, request.review);
    const settings = await runSettings(services, request, await repository.tree(target.commit));
    // A review with no model must not stand in for one with a model.
    const variant = [pullRequest?.number ?? base, settings.models.strong];
    const key = keyOf("review", request.repo, target.ref, headCommit, trust, execute, variant);
    const known = again ? undefined : await services.store.runs.withKey(key);
    if (known) return { run: known, created: false };

    if (settings.models.strong.length > 0) await services.modelsFor(settings);
    const id = randomBytes(5).toString("hex");
    return services.store.runs.create({ id, kind: "review", key, ticket, request }, { supersede: again });
  });
}
