import type { ReviewSettings } from "../../config/review-settings.js";
import { type PostedFinding, suppresses } from "../../domain/posted-finding.js";
import type { ReviewBriefing } from "../../domain/review.js";
import type { ReviewMemory } from "../../ports/review-memory.js";
import { findingsOn } from "../posting/desk.js";
import { awaitsFix } from "../posting/take-in.js";
import { standingsIn } from "./usefulness.js";

const MOST_SUPPRESSED = 1000;
const MOST_EXAMPLES = 20;

/** What the repository has taught the reviewer, and what is still open on this pull request. */
export async function briefingFor(
  memory: ReviewMemory,
  forge: PostedFinding["forge"],
  number: number,
  settings: ReviewSettings,
): Promise<ReviewBriefing> {
  const [own, dismissed, standings] = await Promise.all([
    findingsOn(memory, forge, number),
    memory.findings({ forge, fate: "dismissed", limit: MOST_SUPPRESSED }),
    standingsIn(memory, { forge }, settings),
  ]);
  const open = own.filter(awaitsFix);
  const isOpen = new Set(open.map(({ id }) => id));
  const settled = dismissed.filter(({ id }) => !isOpen.has(id));
  return {
    open: open.map(({ finding }) => finding),
    suppressed: settled
      .filter((posted) => suppresses(posted) || posted.pullRequest.number === number)
      .map(({ finding: { fingerprint, path, snippet, category, brokenTests } }) => ({
        fingerprint,
        path,
        snippet,
        category,
        brokenTests,
      })),
    negativeExamples: settled
      .filter(suppresses)
      .slice(0, MOST_EXAMPLES)
      .map(({ finding: { path, title, problem }, dismissal }) => ({ path, title, problem, reason: dismissal?.reason })),
    quietCategories: standings.filter(({ quiet }) => quiet).map(({ category }) => category),
    blockingCategories: standings
      .filter(({ category, mayBlock }) => mayBlock && settings.block.includes(category))
      .map(({ category }) => category),
  };
}
