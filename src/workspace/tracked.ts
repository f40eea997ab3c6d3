import type { FileChange } from "../domain/change.js";
import type { Base } from "./base.js";
import { stepsTo } from "./volume.js";

/** The paths that count as the repository's whatever ignore rules say: the base's, and those of the opening changes. */
export class Tracked {
  /** Opening changes that no look at the files would find again. */
  readonly unseenChanges: readonly FileChange[];
  readonly submodules: Set<string>;
  private readonly extra: ReadonlySet<string>;

  constructor(
    private readonly base: Base,
    changes: readonly FileChange[],
  ) {
    const missing = new Set(base.contents.missing);
    const written = changes.filter((change) => "mode" in change);
    this.extra = new Set([...missing, ...written.flatMap(({ path }) => stepsTo(path))]);
    this.unseenChanges = changes.filter((change) =>
      "mode" in change ? change.mode === "160000" : missing.has(change.path),
    );
    this.submodules = new Set(base.submodules);
    for (const { path } of changes) this.submodules.delete(path);
    for (const { path, mode } of written) if (mode === "160000") this.submodules.add(path);
  }

  /** True also of the folders that hold such paths. */
  has(path: string): boolean {
    return this.base.has(path) || this.extra.has(path);
  }

  isSubmodule(path: string): boolean {
    return this.submodules.has(path);
  }
}
