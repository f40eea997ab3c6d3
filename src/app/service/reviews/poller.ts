import { RemoteError } from "../../../domain/remote-error.js";
import { type JobName, reviewJob } from "../../../ports/agenda.js";
import type { Store } from "../../../ports/store.js";
import { openNote } from "../notes.js";
import type { ReviewedRepositories, ServedForReview } from "./served.js";

/** Nothing tells of a reaction, so this many pull requests of a forge take their turn at each poll. */
const UNPROMPTED_LOOKS = 3;
const MOST_OPEN_FINDINGS = 1000;

/** Gives a function that asks for a look at each pull request that has changed, and at a few that may have. */
export function createReviewPoller(store: Store, repositories: ReviewedRepositories): () => Promise<void> {
  let turn = 0;
  return async () => {
    const unprompted: JobName[] = [];
    const failures: unknown[] = [];
    for (const path of repositories.paths) {
      try {
        const served = await repositories.open(path);
        if (served) unprompted.push(...(await poll(store, served)));
      } catch (error) {
        failures.push(error);
        if (isLimit(error)) throw error;
      }
    }
    const count = Math.min(UNPROMPTED_LOOKS, unprompted.length);
    await store.agenda.add(Array.from({ length: count }, () => unprompted[turn++ % unprompted.length] ?? []).flat());
    if (failures.length > 0) throw failures[0];
  };
}

const isLimit = (error: unknown): boolean => error instanceof RemoteError && error.failure === "rate_limited";

/** Gives the looks that nothing prompts. */
async function poll(store: Store, { place, forge, backlog }: ServedForReview): Promise<JobName[]> {
  const note = await openNote(store, "listed", place.name, place.path.toLowerCase());
  const listed = await forge.openPullRequests();
  const states = Object.fromEntries(listed.map((each) => [each.number, `${each.headCommit} ${each.updatedAt}`]));
  const isUntouched = (number: number): boolean =>
    number in backlog && listed.some((each) => each.number === number && each.headCommit === backlog[number]);
  const before = note.value.states;
  const changed = [...new Set([...Object.keys(states), ...Object.keys(before ?? {})])]
    .map(Number)
    .filter((number) => (before ? before[number] !== states[number] : !isUntouched(number)));
  await store.agenda.add(changed.map((number) => reviewJob(place, number)));
  await note.update({ states });
  if (listed.length === 0) return [];

  const open = await store.reviews.findings({ forge: place, fate: "open", limit: MOST_OPEN_FINDINGS });
  const awaitsFeedback = new Set(open.map(({ pullRequest }) => pullRequest.number));
  return listed
    .filter(({ number, updatedAt }) => awaitsFeedback.has(number) || updatedAt === undefined)
    .map(({ number }) => reviewJob(place, number));
}
