import type { Settings } from "../../config/settings.js";
import { PullwrightError } from "../../domain/errors.js";
import type { PostedFinding } from "../../domain/posted-finding.js";
import { redactedForge } from "../../policy/redacted-ports.js";
import type { Account } from "../../ports/discussion.js";
import type { ForgePullRequest, ForgeRepository } from "../../ports/forge.js";
import { pinRange } from "../../review/change/range.js";
import { readFeedback } from "../../review/learning/feedback.js";
import { type Desk, openDesk } from "../../review/posting/desk.js";
import { show } from "../../review/posting/show.js";
import { takeIn } from "../../review/posting/take-in.js";
import { actingFor } from "../audit/effects.js";
import { settingsAt } from "../repositories/repository-settings.js";
import { withRepository } from "../repositories/with-repository.js";
import { findRun } from "../runs/find-run.js";
import { openNote } from "../service/notes.js";
import type { Services } from "../services.js";

type Place = PostedFinding["forge"];

/** A repository on a forge, whose pull requests are reviewed. */
export interface ReviewedRepository {
  readonly place: Place;
  /** Its clone URL. */
  readonly repo: string;
  readonly forge: ForgeRepository;
  readonly self: Account;
}

export async function openReviewed({ connections, redactor }: Services, place: Place): Promise<ReviewedRepository> {
  const connection = await connections.forge(place.name);
  const forge = redactedForge(connection.repository(place.path), redactor);
  return { place, forge, repo: (await forge.describe()).cloneUrl, self: await connection.self() };
}

export const whereIs = ({ repo, place }: ReviewedRepository) => ({ repo, forge: place });

/** From the branch that a pull request is to go into, and so never from the change. */
export function settingsOn(services: Services, reviewed: ReviewedRepository, branch: string): Promise<Settings> {
  return withRepository(services, whereIs(reviewed), async (repository) =>
    settingsAt(services, reviewed.repo, await repository.tree((await repository.pin(branch)).commit)),
  );
}

export const noteOn = ({ store }: Services, { name, path }: Place, number: number) =>
  openNote(store, "review", name, path.toLowerCase(), String(number));

export async function deskAt(services: Services, reviewed: ReviewedRepository, live: ForgePullRequest): Promise<Desk> {
  const note = await noteOn(services, reviewed.place, live.number);
  return openDesk({ ...reviewed, live, note, memory: services.store.reviews });
}

export function showOnForge(services: Services, reviewed: ReviewedRepository, desk: Desk): Promise<void> {
  const { base: branch, headRef: head, headCommit } = desk.live;
  return show(desk, () =>
    withRepository(services, whereIs(reviewed), async (repository) => {
      const { base } = await pinRange(repository, branch, { head, headCommit });
      return repository.diffText(base, headCommit);
    }),
  );
}

/** Posts an ended review on its pull request, and gives that one's URL. Safe to repeat. */
export async function postReview(services: Services, runId: string, requestedBy: string): Promise<string> {
  const run = await findRun(services, runId);
  const { forge: place, review } = run.request;
  if (!place || !review?.pullRequest) throw new Error(`Run ${runId} reviewed no pull request.`);
  // Someone else may have asked for the stored review, and not for its posting.
  const reviewed = await openReviewed(actingFor(services, { ...run, request: { ...run.request, requestedBy } }), place);
  const live = await reviewed.forge.pullRequest(review.pullRequest.number);
  if (live.headCommit !== review.headCommit || live.base !== run.request.base) {
    const cause = `${live.url} has changed since the review began, so nothing was posted.`;
    throw new PullwrightError("remote", cause, "Run the command again.");
  }
  const desk = await deskAt(services, reviewed, live);
  const gates = (await settingsOn(services, reviewed, live.base)).review.block.length > 0;
  await desk.note.update({ runId, asked: { head: live.headCommit, base: live.base, gates } });
  await takeIn(desk, run, await services.store.journals.read(runId));
  await readFeedback(desk);
  await showOnForge(services, reviewed, desk);
  return live.url;
}
