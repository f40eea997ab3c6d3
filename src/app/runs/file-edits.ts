import { openTextFile } from "../../codebase/text-file.js";
import type { StoredChange } from "../../domain/change.js";
import type { Run } from "../../domain/run.js";
import { restoreCommits } from "../../fix/stored-commits.js";
import { withRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";

const LARGEST_FILE = 256 * 1024;
const MOST_FILES = 50;

/** Without `after`, the file is binary or too large to show. Without `before`, it is new. A deleted one is empty. */
export interface FileEdit {
  readonly path: string;
  readonly before?: string;
  readonly after?: string;
}

interface Checkpoints {
  readonly baseCommit: string;
  readonly from: readonly StoredChange[];
  readonly to: readonly StoredChange[];
}

/** The files that differ between two of a run's checkpoints, each whole. */
export function fileEdits(services: Services, run: Run, { baseCommit, from, to }: Checkpoints): Promise<FileEdit[]> {
  const byPath = (changes: readonly StoredChange[]) => new Map(changes.map((change) => [change.path, change]));
  const [old, fresh] = [byPath(from), byPath(to)];
  const paths = [...new Set([...old.keys(), ...fresh.keys()])].filter(
    (path) => JSON.stringify(old.get(path)) !== JSON.stringify(fresh.get(path)),
  );
  return withRepository(services, run.request, async (repository) => {
    await restoreCommits(repository, await services.store.journals.read(run.id), services.store.blobs);
    const base = await repository.tree(baseCommit);
    async function bytesOf(path: string, change: StoredChange | undefined): Promise<Buffer | undefined> {
      if (!change) return base.read(path);
      return "blob" in change ? Buffer.from(await services.store.blobs.get(change.blob)) : undefined;
    }
    const edits: FileEdit[] = paths.map((path) => ({ path }));
    for (const [index, path] of paths.slice(0, MOST_FILES).entries()) {
      const [was, is] = [await bytesOf(path, old.get(path)), await bytesOf(path, fresh.get(path))];
      const [before, after] = [was && textOf(was), is ? textOf(is) : ""];
      if (!was || before !== undefined) edits[index] = { path, before, after };
    }
    return edits;
  });
}

const textOf = (bytes: Buffer): string | undefined =>
  bytes.length > LARGEST_FILE ? undefined : openTextFile(bytes)?.text;
