import type { Codebase, IndexProgress } from "../../codebase/codebase.js";
import { findWorkingSet } from "../../codebase/ranking/working-set.js";
import { resolveSettings } from "../../config/settings-files.js";
import type { WorkingSet } from "../../domain/working-set.js";
import type { Embedder } from "../../ports/embedder.js";
import type { Repository } from "../../ports/git.js";
import { settingsAt } from "../repositories/repository-settings.js";
import { withRepository } from "../repositories/with-repository.js";
import { earlierTickets } from "../runs/earlier-tickets.js";
import type { Services } from "../services.js";

export interface SearchOrder {
  readonly repo: string;
  /** Without it: HEAD, with the working tree's edits where those are cheap to find. */
  readonly rev?: string;
  readonly text: string;
  readonly limit: number;
}

export interface SearchWatching {
  readonly signal: AbortSignal;
  onProgress(progress: IndexProgress): void;
  onWarning(text: string): void;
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
export function search(services: Services, order: SearchOrder, watching: SearchWatching): Promise<SearchAnswer> {
  const { signal, onWarning } = watching;
  return withCodebase(services, order, watching, async (codebase, repository, commit) =>
    findWorkingSet(codebase, {
      ...order,
      earlierTickets: await earlierTickets(services, repository.location),
      embedder: await embedderAt(services, repository, commit),
      signal,
      onWarning,
    }),
  );
}

/** Answers from the index of the commit that `order` names. */
export function withCodebase<Answer extends object>(
  services: Services,
  order: Pick<SearchOrder, "repo" | "rev">,
  watching: SearchWatching,
  ask: (codebase: Codebase, repository: Repository, commit: string) => Promise<Answer>,
): Promise<Answer & Pick<SearchAnswer, "commit" | "editsLeftOut">> {
  const { signal, onProgress } = watching;
  return withRepository(services, order.repo, async (repository) => {
    const [{ commit }, codebases] = await Promise.all([repository.pin(order.rev), services.codebases()]);
    const committed = await codebases.open({ repository, commit, signal, onProgress });
    const codebase = order.rev === undefined ? await withEdits(committed, repository) : committed;
    return { ...(await ask(codebase ?? committed, repository, commit)), commit, editsLeftOut: !codebase };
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
