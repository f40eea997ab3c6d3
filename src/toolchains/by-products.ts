import type { FileChange } from "../domain/change.js";
import { sha256 } from "../domain/digest.js";
import { WORKSPACE_ROOT, type Workspace } from "../workspace/workspace.js";
import { normalFolder } from "./folders.js";

export interface ByProducts {
  /** Its `changes` leave the by-products out. */
  readonly workspace: Workspace;
  /** Whatever `action` writes in the tree is a by-product, until something else writes that file. */
  during<Result>(action: () => Promise<Result>): Promise<Result>;
}

interface ByProduct {
  readonly state: string;
  /** What the change held for this path before; undefined where it was as in base. */
  readonly covers: FileChange | undefined;
}

/** Keeps what builds and tests write, such as a committed `dist/`, from becoming part of the change. */
export function trackByProducts(inner: Workspace, onWritten: (paths: readonly string[]) => void): ByProducts {
  const byProducts = new Map<string, ByProduct>();
  const actualChanges = async () => new Map((await inner.changes()).map((change) => [change.path, change]));

  function intended(actual: ReadonlyMap<string, FileChange>): Map<string, FileChange> {
    const changes = new Map(actual);
    for (const [path, { state, covers }] of byProducts) {
      if (stateOf(actual.get(path)) !== state) byProducts.delete(path);
      else if (covers) changes.set(path, covers);
      else changes.delete(path);
    }
    return changes;
  }

  async function noteWrittenSince(before: ReadonlyMap<string, FileChange>): Promise<void> {
    const after = await actualChanges();
    const paths = [...new Set([...before.keys(), ...after.keys()])];
    const written = paths.filter((path) => stateOf(before.get(path)) !== stateOf(after.get(path)));
    const fresh = written.filter((path) => !byProducts.has(path));
    byProducts.clear();
    for (const path of written) byProducts.set(path, { state: stateOf(after.get(path)), covers: before.get(path) });
    if (fresh.length > 0) onWritten(fresh.sort());
  }

  return {
    workspace: {
      exec: (command) => inner.exec(command),
      readFile: (path) => inner.readFile(path),
      listFiles: (folder) => inner.listFiles(folder),
      attach: (environment) => inner.attach(environment),
      dispose: () => inner.dispose(),
      async writeFile(path, content) {
        await inner.writeFile(path, content);
        byProducts.delete(normalFolder(path.replace(new RegExp(`^${WORKSPACE_ROOT}/`), "")));
      },
      async changedPaths() {
        return byProducts.size === 0 ? inner.changedPaths() : [...intended(await actualChanges()).keys()].sort();
      },
      async changes() {
        return [...intended(await actualChanges()).values()].sort((a, b) => (a.path < b.path ? -1 : 1));
      },
    },

    async during(action) {
      const before = intended(await actualChanges());
      try {
        return await action();
      } finally {
        await noteWrittenSince(before);
      }
    },
  };
}

/** The same for the same content. */
export function stateOf(change: FileChange | undefined): string {
  if (!change) return "as in base";
  return "deleted" in change ? "deleted" : `${change.mode} ${sha256(change.content)}`;
}
