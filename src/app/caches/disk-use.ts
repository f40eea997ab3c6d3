import { childOf } from "../../domain/git-path.js";
import { namesIn, pacer, statusOf } from "../../workspace/disk.js";

const BLOCK_BYTES = 512;

/** The disk that `roots` take. A file with several links counts for each, so a sum errs on the large side. */
export async function diskUse(roots: readonly string[]): Promise<number> {
  const pace = pacer();
  const pending = [...roots];
  let bytes = 0;
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    try {
      const status = statusOf(path);
      bytes += (status?.blocks ?? 0) * BLOCK_BYTES;
      if (status?.isDirectory()) for (const name of namesIn(path)) pending.push(childOf(path, name));
    } catch {
      // An install may leave a folder that cannot be entered.
    }
    await pace();
  }
  return bytes;
}
