import { join } from "node:path";
import { PullwrightError } from "../domain/errors.js";
import { objectId } from "./layout.js";
import type { Mirror } from "./mirror.js";

/** Applies unified diffs in an index of its own, so that no file is written. */
export function applyPatches(mirror: Mirror, base: string, patches: readonly string[]): Promise<string> {
  return mirror.withScratch(async (scratch) => {
    const git = mirror.git.with({ variables: { GIT_INDEX_FILE: join(scratch, "index") } });
    await git.bytes(["read-tree", objectId(base)]);
    for (const patch of patches.filter((text) => text.trim() !== "")) {
      const input = patch.endsWith("\n") ? patch : `${patch}\n`;
      const { ok, message } = await git.attempt(["apply", "--cached", "--whitespace=nowarn", "-"], input);
      if (!ok) throw new PullwrightError("usage", `The patch does not apply to ${base}: ${message}`);
    }
    return (await git.bytes(["write-tree", "--missing-ok"])).toString().trim();
  });
}
