import { resolveSettings } from "../../../config/settings-files.js";
import { DAY_MS } from "../../../domain/durations.js";
import { lazy } from "../../../domain/lazy.js";
import { servedPaths } from "../../repositories/served-repositories.js";
import { openReviewed, type ReviewedRepository } from "../../reviews/desk.js";
import type { Services } from "../../services.js";
import { openNote } from "../notes.js";
import type { Installation } from "../ticket-case.js";

export interface ServedForReview extends ReviewedRepository {
  /** By number: the heads of the pull requests that were over a day old when reviews were first turned on. */
  readonly backlog: Readonly<Record<number, string | undefined>>;
}

/** The repositories of one forge for which the operator has turned reviews on. */
export interface ReviewedRepositories {
  /** As the settings spell them. Reviews may be off for some, which takes a request to tell. */
  readonly paths: readonly string[];
  spelled(path: string): string | undefined;
  open(path: string): Promise<ServedForReview | undefined>;
}

export function reviewedRepositories(
  services: Services,
  installation: Installation,
  name: string,
): ReviewedRepositories {
  const layers = [installation, ...Object.values(installation.repositories ?? {})];
  const paths = layers.some(({ review }) => review.automatic) ? servedPaths(services, name) : [];
  const opened = new Map(paths.map((path) => [path, lazy(() => open(services, name, path))]));
  const spellings = new Map(paths.toReversed().map((path) => [path.toLowerCase(), path]));
  const spelled = (path: string) => spellings.get(path.toLowerCase());
  return { paths, spelled, open: async (path) => opened.get(spelled(path) ?? "")?.() };
}

async function open(services: Services, name: string, path: string): Promise<ServedForReview | undefined> {
  const reviewed = await openReviewed(services, { name, path });
  if (!resolveSettings({ operator: services.operator, location: reviewed.repo }).review.automatic) return undefined;
  const note = await openNote(services.store, "backlog", name, path.toLowerCase());
  if (!note.value.heads) {
    const old = (await reviewed.forge.openPullRequests()).filter(({ createdAt }) => createdAt < Date.now() - DAY_MS);
    await note.update({ heads: Object.fromEntries(old.map(({ number, headCommit }) => [number, headCommit])) });
  }
  return { ...reviewed, backlog: note.value.heads ?? {} };
}
