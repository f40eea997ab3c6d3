import { WAITING_FOR_CI } from "../../domain/follow-events.js";
import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import type { FixContext } from "../context.js";
import { lookAtCi } from "../follow/ci.js";
import { lookAtBase } from "../follow/conflicts.js";
import { endingOf } from "../follow/outcome.js";
import { answerReviewers, lookAtReviews } from "../follow/reviews.js";
import { latestRound } from "../follow/rounds.js";
import { rest, type Watch } from "../follow/watch.js";

/** One look at the open pull request. It acts on how things stand, so looking too often or late does no harm. */
export async function follow(context: FixContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { held } = context;
  const published = lastEntry(held.entries, "pull_request_published")?.pullRequest;
  const forge = await context.forge();
  if (!forge || published?.number === undefined) throw new Error("There is no pull request to follow.");
  const live = await forge.repository.pullRequest(published.number);
  if (live.state !== "open") return endingOf(held.entries, live);
  const interrupted =
    held.run.status === "waiting" || (held.run.finalStatus === "blocked" && held.run.stage !== "follow");
  if (interrupted) return [];

  const watch: Watch = { context, forge, live, published, signal, limits: (await context.settings()).follow };
  const pushed = lastEntry(held.entries, "branch_pushed")?.branch.commit;
  if (live.headCommit !== pushed) {
    // A forge takes a moment to notice a push.
    const isOurs = (await (await context.repository()).branchTip(live.branch)) === pushed;
    if (isOurs) return rest(watch, "ready_for_review", WAITING_FOR_CI);
    return rest(
      watch,
      "needs_human",
      "A person has pushed to the branch, so Pullwright leaves it to them.",
      "taken_over",
    );
  }

  const round = latestRound(held.entries);
  if (round && !round.closed) {
    if (round.round.cause === "review") await answerReviewers(watch, round, round.round.requests);
    await held.append([{ type: "round_closed" }]);
  }
  const asking = round?.round.cause === "review" && round.stop;
  return (await lookAtBase(watch)) ?? (await lookAtReviews(watch)) ?? (asking ? [] : lookAtCi(watch));
}
