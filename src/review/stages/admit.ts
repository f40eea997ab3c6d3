import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import { workspaceAt } from "../../domain/pinned-base.js";
import { pinRange } from "../change/range.js";
import { scopeReview } from "../change/scope.js";
import type { ReviewContext } from "../context.js";
import { enter } from "../history.js";

/** One step each: pins the commits, asks what came before, and chooses what to read. */
export async function admit(context: ReviewContext): Promise<JournalEvent[]> {
  const { held } = context;
  const repository = await context.repository();
  if (!lastEntry(held.entries, "base_pinned")) {
    const { target, base } = await pinRange(repository, held.run.request.base, context.request);
    return [
      { type: "target_pinned", commit: target.commit, pack: context.request.pack },
      { type: "base_pinned", workspace: workspaceAt(held.run, { ref: target.ref, commit: base }) },
    ];
  }
  if (context.request.pullRequest && !lastEntry(held.entries, "review_briefed")) {
    const briefing = await context.parts.brief(held.run, await context.settings());
    return [{ type: "review_briefed", briefing }];
  }
  // A retry may come with another model or budget, and so with room for other files.
  const isRead = lastEntry(held.entries, "candidates_found") !== undefined;
  return [...(isRead ? [] : [await scopeReview(context)]), enter("prove")];
}
