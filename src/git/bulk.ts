import { isTreePath, pathFromBytes } from "../domain/git-path.js";
import type { BlobContent, ChangedFile } from "../ports/git.js";
import { asLines, objectId } from "./layout.js";
import type { Mirror } from "./mirror.js";
import { fileMode } from "./tree-format.js";

const NEWLINE = 0x0a;
/** By default git keeps every pack that it has read mapped. */
const SMALL_MAPS = [
  ["core.packedGitWindowSize", "16m"],
  ["core.packedGitLimit", "64m"],
] as const;

export async function* readBlobs(mirror: Mirror, ids: readonly string[], maxBytes: number): AsyncIterable<BlobContent> {
  if (ids.length === 0) return;
  const git = mirror.git.with({ settings: SMALL_MAPS });
  let header = "";
  // `left` counts the newline that follows the content.
  let blob: { id: string; content: Buffer; filled: number; left: number } | undefined;
  for await (const chunk of git.stream(["cat-file", "--batch", "--buffer"], asLines(ids.map(objectId)))) {
    for (let at = 0; at < chunk.length; ) {
      if (blob) {
        const end = Math.min(chunk.length, at + blob.left);
        blob.filled += chunk.copy(blob.content, blob.filled, at, end);
        blob.left -= end - at;
        at = end;
        if (blob.left > 0) break;
        yield { id: blob.id, content: blob.content };
        blob = undefined;
        continue;
      }
      const end = chunk.indexOf(NEWLINE, at);
      header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
      if (end < 0) break;
      const [id = "", , size] = header.split(" ");
      header = "";
      at = end + 1;
      if (!size) continue;
      const [kept, left] = [Math.min(+size, maxBytes), +size + 1];
      if (at + left > chunk.length) blob = { id, content: Buffer.allocUnsafe(kept), filled: 0, left };
      else yield { id, content: chunk.subarray(at, at + kept) };
      if (!blob) at += left;
    }
  }
}

export async function* changedFiles(
  mirror: Mirror,
  from: string | undefined,
  to: string,
): AsyncIterable<ChangedFile[]> {
  const format = ["diff-tree", "-r", "-z", "--raw", "--no-renames"];
  // A record is `:MODE MODE ID ID STATUS`, a zero byte, the path and another.
  const [modeAt, idAt, pathAt] = [8, 16 + to.length, 19 + 2 * to.length];
  let rest: Buffer = Buffer.of();
  for await (const chunk of mirror.git.stream([...format, objectId(from ?? mirror.emptyTree), objectId(to), "--"])) {
    const bytes = Buffer.concat([rest, chunk]);
    const files: ChangedFile[] = [];
    let at = 0;
    for (let end = bytes.indexOf(0, pathAt); end >= 0; at = end + 1, end = bytes.indexOf(0, at + pathAt)) {
      const path = pathFromBytes(bytes.subarray(at + pathAt, end));
      const mode = bytes.toString("latin1", at + modeAt, at + modeAt + 6);
      const blob = bytes.toString("latin1", at + idAt, at + idAt + to.length);
      if (isTreePath(path)) files.push(mode === "000000" ? { path } : { path, mode: fileMode(mode), blob });
    }
    rest = bytes.subarray(at);
    yield files;
  }
}
