import type { Run } from "../../domain/run.js";
import type { RunStore } from "../../ports/store.js";

const PAGE = 500;

/** The store has a run's own commits, but its source may drop the base, as after a rebase. */
const needsMirror = ({ status, finalStatus }: Run): boolean => status !== "ended" || finalStatus === "blocked";

/** The repositories whose mirrors a run may yet go on from. */
export async function neededMirrors(runs: RunStore): Promise<string[]> {
  const locations = new Set<string>();
  for (let page = await runs.list({ limit: PAGE }); page.length > 0; ) {
    for (const run of page.filter(needsMirror)) locations.add(run.request.repo);
    page = await runs.list({ limit: PAGE, before: page.at(-1) });
  }
  return [...locations];
}
