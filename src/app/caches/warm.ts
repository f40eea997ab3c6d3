import { DAY_MS } from "../../domain/durations.js";
import type { RunRequest } from "../../domain/run.js";
import type { RunStore } from "../../ports/store.js";
import { withRepository } from "../repositories/with-repository.js";
import { runSettings } from "../runs/run-settings.js";
import type { Services } from "../services.js";

const RUNS_COUNTED = 1000;
/** Fewer runs say nothing about where the next will be. */
const FEWEST_RUNS = 3;
/** A large repository's other modules are installed when a run needs them. */
const MOST_MODULES = 5;

/** A request for each of the repositories that had the most of the last day's latest served runs, busiest first. */
export async function busiestRepositories(runs: RunStore, limit: number): Promise<RunRequest[]> {
  const counts = new Map<string, { request: RunRequest; count: number }>();
  for (const { request, createdAt } of await runs.list({ limit: RUNS_COUNTED })) {
    if (!request.served || createdAt < Date.now() - DAY_MS) continue;
    counts.set(request.repo, { request, count: (counts.get(request.repo)?.count ?? 0) + 1 });
  }
  const busy = [...counts.values()].filter(({ count }) => count >= FEWEST_RUNS);
  return busy
    .sort((first, second) => second.count - first.count)
    .slice(0, limit)
    .map(({ request }) => request);
}

/** Fetches, indexes, checks out and installs the default branch, unless it is at `known`. Gives its commit. */
export function warmRepository(
  services: Services,
  request: RunRequest,
  known: string | undefined,
  signal: AbortSignal,
): Promise<string> {
  return withRepository(services, request, async (repository) => {
    const { commit } = await repository.pin();
    if (commit === known) return commit;
    await (await services.codebases()).open({ repository, commit, signal });
    const tree = await repository.tree(commit);
    const settings = await runSettings(services, request, tree);
    const { projects } = await services.sandboxedFor(settings, tree);
    const spec = { repository, baseCommit: commit, settings: settings.project, trust: "trusted" } as const;
    const project = await projects.load({ ...spec, onNotice() {} });
    const depth = (folder: string): number => (folder === "." ? 0 : folder.split("/").length);
    const modules = project.modules.filter(({ tests }) => tests).sort((a, b) => depth(a.folder) - depth(b.folder));
    const workbench = await project.openWorkbench([]);
    try {
      for (const module of modules.slice(0, MOST_MODULES)) await workbench.prepare(module, { signal });
    } finally {
      await workbench.dispose();
    }
    return commit;
  });
}
