import { rmdir } from "node:fs/promises";
import { join } from "node:path";
import { lazy } from "../../domain/lazy.js";
import { Recent } from "../../domain/recent.js";
import type { Repository } from "../../ports/git.js";
import { namesIn, removeTree, statusOf } from "../../workspace/disk.js";
import { ownersOf } from "../owners.js";
import { CommitCache } from "./commit-cache.js";
import type { BlamedLines, History } from "./history.js";
import { Past } from "./past.js";

const MOST_ANCESTORS = 5000;
const REPOSITORIES_IN_MEMORY = 8;
const COMMITS_IN_MEMORY = 8;

/** A process's knowledge of past commits. `folder` holds a cache for each repository. */
export class Histories {
  private readonly caches = new Recent<CommitCache>(REPOSITORIES_IN_MEMORY);
  private readonly pasts = new Recent<Past>(COMMITS_IN_MEMORY);

  constructor(private readonly folder: string) {}

  /** Costs nothing until it is asked something. */
  of(repository: Repository, commit: string): History {
    const past = () => this.pasts.obtain(`${repository.id} ${commit}`, () => this.read(repository, commit));
    const tree = lazy(() => repository.tree(commit));
    return {
      commits: async () => (await past()).commits,
      touching: async (path) => (await past()).touching(path),
      async changedWith(path, limit) {
        const files = await (await tree()).entries();
        return (await past()).changedWith(path, limit, (other) => files.has(other));
      },
      blame: (path, line, endLine) => blame(repository, commit, path, line, endLine),
      async ownersOf(path) {
        const owners = await ownersOf(await tree(), [path]);
        if (owners.length > 0) return { from: "codeowners", owners };
        return { from: "history", owners: (await past()).frequentAuthors(path) };
      },
    };
  }

  /** Returns how many files it removed. */
  async clean(unusedForMs: number): Promise<number> {
    let removed = 0;
    for (const folder of namesIn(this.folder).map((name) => join(this.folder, name))) {
      for (const file of namesIn(folder).map((name) => join(folder, name))) {
        if (Date.now() - Math.floor(statusOf(file)?.mtimeMs ?? 0) < unusedForMs) continue;
        await removeTree(file);
        removed++;
      }
      // Only an empty folder goes.
      await rmdir(folder).catch(() => {});
    }
    if (removed > 0) this.caches.clear();
    return removed;
  }

  /** Git alone says which commits are ancestors; the cache only describes them. */
  private async read(repository: Repository, commit: string): Promise<Past> {
    const cache = await this.caches.obtain(
      repository.id,
      async () => new CommitCache(join(this.folder, repository.id)),
    );
    return new Past(await cache.describe(repository, await repository.ancestors(commit, MOST_ANCESTORS)));
  }
}

async function blame(repository: Repository, commit: string, path: string, line: number, endLine: number) {
  if (!Number.isSafeInteger(line) || !Number.isSafeInteger(endLine) || line < 1 || endLine < line) return [];
  const ranges = await repository.blame(commit, path, line, endLine);
  const described = await repository.describeCommits([...new Set(ranges.map((range) => range.commit))]);
  const commits = new Map(described.map(({ id, author, at, message }) => [id, { id, author, at, message }]));
  return ranges.flatMap((range): BlamedLines[] => {
    const found = commits.get(range.commit);
    return found ? [{ ...range, commit: { ...found, message: found.message.trim() } }] : [];
  });
}
