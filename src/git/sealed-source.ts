import { join } from "node:path";
import { PullwrightError } from "../domain/errors.js";
import { borrowing } from "./contexts.js";
import { isObjectId, shallowCommits } from "./layout.js";
import { copyHistory } from "./local-copy.js";
import type { Mirror } from "./mirror.js";
import { packHistory } from "./packs.js";
import { type Source, unknownRef } from "./source.js";

interface Sealing {
  /** The repository's usual mirror, and what that follows. */
  readonly whole: Mirror;
  readonly source: Source;
  readonly sealed: Mirror;
  readonly commit: string;
}

/** Fills `sealed` with one commit's history, and is then a source from which nothing later can be had. */
export async function sealSource({ whole, source, sealed, commit }: Sealing): Promise<Source> {
  await copyHistory({ commonFolder: whole.folder }, sealed, commit, await shallowCommits(whole.folder));
  return {
    settings: source.settings,
    async pin(ref = commit) {
      if (isObjectId(ref) && (await sealed.objects.read(`${ref}^{commit}`))) return { ref, commit: ref };
      throw unknownRef(ref, `The history up to ${commit}`);
    },
    complete: () => Promise.resolve(),
    // A checkout takes only the tags of its own history, from which some builds read their version.
    tags: () => source.tags(),
    async bringTags(tags) {
      await source.bringTags(tags);
      const [ids, targets] = [tags.map(({ id }) => id), tags.map(({ target }) => target)];
      await packHistory(borrowing(sealed.git, join(whole.folder, "objects")), ids, targets, sealed.packPrefix);
    },
    branchTip: () => Promise.resolve(undefined),
    push: () => Promise.reject(new PullwrightError("git", "Nothing is pushed from a sealed repository.")),
  };
}
