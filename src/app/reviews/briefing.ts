import type { Settings } from "../../config/settings.js";
import { NO_BRIEFING, type ReviewBriefing } from "../../domain/review.js";
import type { Run } from "../../domain/run.js";
import { briefingFor } from "../../review/learning/briefing.js";
import type { Services } from "../services.js";
import { noteOn } from "./desk.js";
import { linkedTicket } from "./linked-ticket.js";

/** What a review of a pull request starts from. A local review starts from nothing. */
export async function briefReview(services: Services, run: Run, settings: Settings): Promise<ReviewBriefing> {
  const { forge, review } = run.request;
  if (!forge || !review?.pullRequest) return NO_BRIEFING;
  const spentUsd = review.automatic ? await services.store.runs.spentOnReviews(forge, review.pullRequest.number) : 0;
  return {
    ...(spentUsd >= settings.review.pullRequestUsd && { spentUsd }),
    ...(await briefingFor(services.store.reviews, forge, review.pullRequest.number, settings.review)),
    unread: (await noteOn(services, forge, review.pullRequest.number)).value.reviewed?.unread,
    ticket: await linkedTicket(services, run),
  };
}
