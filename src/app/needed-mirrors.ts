import type { Run } from "../domain/run.js";
import type { RunStore } from "../ports/store.js";

const PAGE = 500;

/** Uncommitted work, and a commit that a blocked run could not push, exist nowhere but in the mirror. */
const needsMirror = ({ status, finalStatus, request }: Run): boolean =>
  status !== "ended" || finalStatus === "blocked" || request.includeUncommitted === true;

/** The repositories whose mirrors hold what cannot be fetched again. */
export async function neededMirrors(runs: RunStore): Promise<string[]> {
  const locations = new Set<string>();
  for (let page = await runs.list({ limit: PAGE }); page.length > 0; ) {
    for (const run of page.filter(needsMirror)) locations.add(run.request.repo);
    page = await runs.list({ limit: PAGE, before: page.at(-1) });
  }
  return [...locations];
}
