import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { CheckoutLayer, CheckoutPlace } from "../ports/git.js";
import { checkoutSeconds } from "./checkout.js";
import { rawChanges, withContent } from "./diff.js";
import { exportHistory } from "./history.js";
import { patchIndexFile } from "./index-file.js";
import type { Mirror } from "./mirror.js";
import { describeObjects } from "./packs.js";
import type { Source } from "./source.js";
import { fileMode } from "./tree-format.js";

/** A layer's files are all in memory at once. */
const MAX_BYTES = 128 * 2 ** 20;

export async function layerOver(
  mirror: Mirror,
  source: Source,
  { whole, commit, mostFiles }: { whole: CheckoutPlace; commit: string; mostFiles: number },
): Promise<CheckoutLayer | undefined> {
  if (!(await mirror.objects.read(whole.commit))) return undefined;
  const raw = await rawChanges(mirror, whole.commit, commit);
  if (raw.length > mostFiles || new Set(raw.map(({ path }) => path)).size < raw.length) return undefined;
  const blobs = raw.filter(({ status, mode }) => status !== "deleted" && mode !== "160000").map(({ id }) => id);
  const present = await describeObjects(mirror.git, blobs);
  if (blobs.reduce((sum, id) => sum + (present.get(id)?.size ?? Infinity), 0) > MAX_BYTES) return undefined;

  const modifiedSeconds = checkoutSeconds();
  return {
    changes: await withContent(mirror.objects, raw),
    modifiedSeconds,
    async writeGitFolder(gitFolder) {
      await exportHistory(mirror, source, { commit, gitFolder }, whole);
      const edits = raw.map(({ path, status, mode, id }) => ({
        path,
        entry: status === "deleted" ? undefined : { path, mode: fileMode(mode), blob: id },
        stamp: { modifiedSeconds, size: present.get(id)?.size ?? 0 },
      }));
      const index = patchIndexFile(mirror.format, await readFile(join(whole.gitFolder, "index")), edits);
      await writeFile(join(gitFolder, "index"), index);
    },
  };
}
