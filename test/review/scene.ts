import { onTestFinished } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import { localReviewOrder } from "../../src/app/reviews/local.js";
import { startReview } from "../../src/app/reviews/start.js";
import { workflowParts } from "../../src/app/runs/drive-workflow.js";
import { runRecord } from "../../src/app/runs/run-record.js";
import { NO_BRIEFING, type Review, type ReviewBriefing, type ReviewRequest } from "../../src/domain/review.js";
import { drive } from "../../src/engine/drive.js";
import { redactedJournal } from "../../src/policy/redacted-ports.js";
import { createReviewWorkflow } from "../../src/review/workflow.js";
import { reviewScene } from "../support/review-scene.js";
import { openingOf, roleOf } from "../support/scripted-review.js";

type Wish = Partial<ReviewRequest> & {
  briefing?: Partial<ReviewBriefing>;
  budgetUsd?: number;
  model?: string;
  again?: boolean;
};

/** Reviews of the branch `topic` as a pull request, driven in this process, with a briefing that the test chooses. */
export async function inProcess(options: Parameters<typeof reviewScene>[0] & { withModel?: boolean } = {}) {
  const scene = await reviewScene(options);
  const keys = options.withModel === false ? {} : scene.model.variables;
  const services = await composeServices({ variables: { ...process.env, ...keys, PULLWRIGHT_HOME: scene.home } });
  onTestFinished(() => services.close());

  async function work(runId: string, briefing?: Partial<ReviewBriefing>) {
    const parts = { ...workflowParts(services, {}), brief: async () => ({ ...NO_BRIEFING, ...briefing }) };
    const workflow = redactedJournal(createReviewWorkflow(parts), services.redactor);
    const observer = { onEntry() {}, onAnnouncement() {} };
    await drive({ store: services.store, workflow, observer }, runId, new AbortController().signal);
    const record = await runRecord(services, runId);
    return { ...(record.review as Review), record, entries: await services.store.journals.read(runId) };
  }

  async function start({ briefing: _, budgetUsd, model, again = true, ...wish }: Wish = {}) {
    const local = { repo: scene.folder, base: "main", head: "topic", budgetUsd, model, requestedBy: "test", again };
    const order = await localReviewOrder(services, { ...local, trust: "trusted", execute: true });
    const review = { ...order.request.review, pullRequest: { number: 1, url: "" }, ...wish };
    return (await startReview(services, { ...order, request: { ...order.request, review } })).run;
  }

  const requestsTo = (role: ReturnType<typeof roleOf>) =>
    scene.model.requests.filter((request) => roleOf(request) === role);
  return {
    ...scene,
    services,
    start,
    work,
    review: async (wish: Wish = {}) => work((await start(wish)).id, wish.briefing),
    requestsTo,
    /** The first message of the latest such conversation. */
    opening: (role: "find" | "verify") => requestsTo(role).map(openingOf).at(-1) ?? "",
  };
}
