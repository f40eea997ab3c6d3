import type { Mirror } from "./mirror.js";
import { FOLDER_MODE } from "./tree-format.js";

const MOST = { folders: 60, bytes: 40_000 };
const USUAL_MODE = /^(?:100644|100755|120000|160000)$/;

/**
 * What `git ls-tree -r -z` would print, read through the git that is running already, since starting another costs
 * more than a small tree does. Undefined for a large tree, and for anything unusual, which git itself must judge.
 */
export async function listSmallTree(mirror: Mirror, revision: string): Promise<Buffer | undefined> {
  const left = { ...MOST };

  async function list(name: string, prefix: string): Promise<string | undefined> {
    // Runs share a listing, so it must not fail because the one that asked for it has ended.
    const mayRead = left.folders-- > 0 && left.bytes > 0 && !mirror.objects.isClosed;
    const tree = mayRead ? await mirror.objects.read(`${name}^{tree}`).catch(() => undefined) : undefined;
    if (!tree || (prefix !== "" && tree.id !== name)) return undefined;
    const { content } = tree;
    left.bytes -= content.length;
    if (left.bytes < 0) return undefined;
    const records: { mode: string; id: string; path: string }[] = [];
    for (let at = 0; at < content.length; ) {
      const [space, end] = [content.indexOf(" ", at), content.indexOf(0, at)];
      const [mode, next] = [content.toString("latin1", at, space), end + 1 + tree.id.length / 2];
      if (space < 0 || end <= space + 1 || next > content.length) return undefined;
      if (mode !== FOLDER_MODE && !USUAL_MODE.test(mode)) return undefined;
      const path = prefix + content.toString("latin1", space + 1, end);
      records.push({ mode, id: content.toString("hex", end + 1, next), path });
      at = next;
    }
    const parts = await Promise.all(
      records.map(({ mode, id, path }) =>
        mode === FOLDER_MODE
          ? list(id, `${path}/`)
          : `${mode} ${mode === "160000" ? "commit" : "blob"} ${id}\t${path}\0`,
      ),
    );
    return parts.includes(undefined) ? undefined : parts.join("");
  }

  const text = await list(revision, "");
  return text === undefined ? undefined : Buffer.from(text, "latin1");
}
