import type { ReviewSettings } from "../../config/review-settings.js";
import { DAY_MS } from "../../domain/durations.js";
import { isDeterministic } from "../../domain/posted-finding.js";
import { CATEGORIES, type Category } from "../../domain/review.js";
import type { FindingScope, ReviewMemory, Tally } from "../../ports/review-memory.js";

/** A quiet category gets no new ratings, so it speaks again once enough of its old ones have left this window. */
const QUIET = { days: 30, ratings: 10 };
const BLOCKING = { days: 180, ratings: 40, precision: 0.95 };

export interface Score {
  readonly useful: number;
  readonly rated: number;
}

/** How one category has done in one repository. */
export interface Standing {
  readonly category: Category;
  /** In the last 30 days. */
  readonly recent: Score;
  /** In the last 180. */
  readonly overall: Score;
  readonly quiet: boolean;
  /** It blocks if the settings ask for that. */
  readonly mayBlock: boolean;
}

const scoreOf = (tallies: readonly Score[]): Score => ({
  useful: tallies.reduce((sum, { useful }) => sum + useful, 0),
  rated: tallies.reduce((sum, { rated }) => sum + rated, 0),
});

export async function standingsIn(
  memory: ReviewMemory,
  scope: FindingScope,
  { minUsefulPercent }: Pick<ReviewSettings, "minUsefulPercent">,
  now = Date.now(),
): Promise<Standing[]> {
  const tallies = await memory.tallies(scope, now - BLOCKING.days * DAY_MS);
  const isRecent = ({ day }: Tally): boolean => day > now - QUIET.days * DAY_MS;
  return CATEGORIES.map((category) => {
    const own = tallies.filter((tally) => tally.category === category);
    const [recent, overall] = [scoreOf(own.filter(isRecent)), scoreOf(own)];
    if (isDeterministic(category)) return { category, recent, overall, quiet: false, mayBlock: true };
    const quiet = recent.rated >= QUIET.ratings && 100 * recent.useful < minUsefulPercent * recent.rated;
    const isPrecise = overall.rated >= BLOCKING.ratings && overall.useful / overall.rated >= BLOCKING.precision;
    return { category, recent, overall, quiet, mayBlock: isPrecise && !quiet };
  });
}
