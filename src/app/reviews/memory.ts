import { resolveSettings } from "../../config/settings-files.js";
import { PullwrightError } from "../../domain/errors.js";
import { type PostedFinding, suppresses } from "../../domain/posted-finding.js";
import type { FindingScope } from "../../ports/review-memory.js";
import { type Score, type Standing, standingsIn } from "../../review/learning/usefulness.js";
import { originOf } from "../repositories/origin.js";
import { servedPaths } from "../repositories/served-repositories.js";
import type { Services } from "../services.js";

const MOST_LISTED = 1000;

type Keeper = Pick<Services, "store">;

/** `repo` is a URL on a forge, a checkout of one, or a served repository's path. */
export async function scopeOf(services: Services, repo: string): Promise<FindingScope> {
  const { connections } = services;
  const isNamed = (path: string): boolean => path.toLowerCase() === repo.toLowerCase();
  const name = connections.forgeNames.find((each) => servedPaths(services, each).some(isNamed));
  const forge = name ? { name, path: repo } : await connections.locateRepository(await originOf(repo));
  if (forge) return { forge };
  throw new PullwrightError(
    "usage",
    `No connected forge has ${repo}.`,
    "Give its URL, or its path as in the settings.",
  );
}

/** The dismissed findings that no review raises again, newest first. */
export async function listSuppressions({ store }: Keeper, scope: FindingScope = {}): Promise<PostedFinding[]> {
  return (await store.reviews.findings({ ...scope, fate: "dismissed", limit: MOST_LISTED })).filter(suppresses);
}

/** The finding may be raised again in its repository, and its dismissal no longer counts. Safe to repeat. */
export async function undoSuppression({ store }: Keeper, id: string, by: string): Promise<PostedFinding> {
  const idPrefix = id.trim().toLowerCase();
  const [found, another] = idPrefix ? await store.reviews.findings({ idPrefix, limit: 2 }) : [];
  if (another) throw new PullwrightError("usage", `Several findings' ids start with ${id}.`, "Give more of the id.");
  if (!found || !(suppresses(found) || found.fate === "restored")) {
    throw new PullwrightError("usage", `No suppression has the id ${id}.`, "See `pullwright suppressions list`.");
  }
  // The same finding may have been dismissed on several pull requests.
  const { forge, finding } = found;
  const filter = { forge, fingerprint: finding.fingerprint, fate: "dismissed", limit: MOST_LISTED } as const;
  const dismissed = await store.reviews.findings(filter);
  await store.audit.record({ by, action: "suppression.undo", target: found.id });
  await store.reviews.save(dismissed.map((each) => ({ ...each, fate: "restored", ratedAt: Date.now() })));
  await store.reviews.spendRemarks(dismissed.map((each) => each.id));
  return { ...found, fate: "restored" };
}

/** Its score covers 180 days. */
type CategoryRecord = Score & Pick<Standing, "category" | "quiet" | "mayBlock"> & { readonly repo: string };

/** Each rated category of each repository. `quiet` is by the operator's floor: no repository's own file is read. */
export async function categoryStandings(
  { store, operator }: Pick<Services, "store" | "operator">,
  scope: FindingScope = {},
): Promise<CategoryRecord[]> {
  const repos = new Set((await store.reviews.tallies(scope, 0)).map(({ repo }) => repo));
  const standings = [...repos].sort().map(async (repo) => {
    const all = await standingsIn(store.reviews, { repo }, resolveSettings({ operator, location: repo }).review);
    return all
      .filter(({ overall }) => overall.rated > 0)
      .map(({ category, overall, quiet, mayBlock }) => ({ repo, category, ...overall, quiet, mayBlock }));
  });
  return (await Promise.all(standings)).flat();
}
