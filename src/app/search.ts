import type { Codebase } from "../codebase/codebase.js";
import { findWorkingSet } from "../codebase/ranking/working-set.js";
import { resolveSettings } from "../config/settings-files.js";
import type { WorkingSet } from "../domain/working-set.js";
import type { Embedder } from "../ports/embedder.js";
import type { Repository } from "../ports/git.js";
import { earlierTickets } from "./earlier-tickets.js";
import { settingsAt } from "./repository-settings.js";
import type { Services } from "./services.js";
import type { Watching } from "./verify.js";
import { withRepository } from "./with-repository.js";

export interface SearchOrder {
  readonly repo: string;
  /** Without it: HEAD, with the working tree's edits where those are cheap to find. */
  readonly rev?: string;
  readonly text: string;
  readonly limit: number;
}

export interface SearchAnswer extends WorkingSet {
  readonly commit: string;
  /** There is a working tree, but it is too large or too changed to look at. */
  readonly editsLeftOut: boolean;
}

/** Beyond these, `git status` and reading the edits would take longer than the search. */
const MOST_FILES_CHECKED = 20_000;
const MOST_EDITS = 1000;

/** Ranks a repository's files against a text, building or updating the index first. */
export function search(services: Services, order: SearchOrder, watching: Watching): Promise<SearchAnswer> {
  const { signal, onWarning } = watching;
  return withRepository(services, order.repo, async (repository) => {
    const [{ commit }, codebases] = await Promise.all([repository.pin(order.rev), services.codebases()]);
    let shownTenths = 0;
    const committed = await codebases.open({
      repository,
      commit,
      signal,
      onProgress({ done, total }) {
        const tenths = Math.floor((10 * done) / total);
        if (total >= 1000 && tenths > shownTenths) watching.onProgress(`indexed ${done} of ${total} files`);
        shownTenths = tenths;
      },
    });
    const codebase = order.rev === undefined ? await withEdits(committed, repository) : committed;
    const workingSet = await findWorkingSet(codebase ?? committed, {
      ...order,
      earlierTickets: await earlierTickets(services, repository.location),
      embedder: await embedderAt(services, repository, commit),
      signal,
      onWarning,
    });
    return { ...workingSet, commit, editsLeftOut: !codebase };
  });
}

async function withEdits(codebase: Codebase, { workingTree }: Repository): Promise<Codebase | undefined> {
  if (!workingTree) return codebase;
  if (codebase.files.fileCount > MOST_FILES_CHECKED) return undefined;
  const edits = (await workingTree.dirtyPaths()).length;
  if (edits > MOST_EDITS) return undefined;
  return edits === 0 ? codebase : codebase.withChanges(await workingTree.uncommittedChanges());
}

/** The repository's own settings can forbid a model. They cost a listing of the tree, so are read only to see that. */
async function embedderAt(services: Services, repository: Repository, commit: string): Promise<Embedder | undefined> {
  const { location } = repository;
  if (!resolveSettings({ operator: services.operator, location }).models.embeddings) return undefined;
  return services.embedderFor(await settingsAt(services, location, await repository.tree(commit)));
}
