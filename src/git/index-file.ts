import { createHash } from "node:crypto";
import { pathToBytes } from "../domain/git-path.js";
import type { TreeEntry } from "../ports/git.js";
import type { ObjectFormat } from "./layout.js";

const VERSION = 3;
const HEADER_LENGTH = 12;
const EXTENDED_FLAG = 0x4000;
const SKIP_WORKTREE_FLAG = 0x4000;
const MAX_NAME_LENGTH = 0xfff;

/** All that git compares under `core.checkStat = minimal`, so that it holds for copies and overlays too. */
export interface FileStamp {
  readonly modifiedSeconds: number;
  readonly size: number;
}

/** Git's index (gitformat-index) for entries in git's order. One without a stamp is absent, and not called deleted. */
export function indexFile(format: ObjectFormat, entries: readonly TreeEntry[], stamps: ReadonlyMap<string, FileStamp>) {
  return sealed(
    format,
    entries.length,
    entries.map((entry) => record(entry, stamps.get(entry.path))),
  );
}

/** Without an entry, the path is deleted. */
interface IndexEdit {
  readonly path: string;
  readonly entry: TreeEntry | undefined;
  readonly stamp: FileStamp;
}

/** Edits an index that {@link indexFile} made, and copies the records between the edits as they are. */
export function patchIndexFile(format: ObjectFormat, index: Buffer, edits: readonly IndexEdit[]): Buffer {
  const idLength = format === "sha1" ? 20 : 32;
  const end = index.length - idLength;
  const named = edits.map((edit) => ({ ...edit, name: pathToBytes(edit.path) }));
  const parts: Buffer[] = [];
  let [count, at] = [index.readUInt32BE(8), HEADER_LENGTH];
  for (const { name, entry, stamp } of named.sort((first, second) => Buffer.compare(first.name, second.name))) {
    let [before, order] = [at, -1];
    const start = at;
    while (at < end && order < 0) {
      const flagsAt = at + 40 + idLength;
      const nameAt = flagsAt + (index.readUInt16BE(flagsAt) & EXTENDED_FLAG ? 4 : 2);
      const nameEnd = index.indexOf(0, nameAt);
      order = index.compare(name, 0, name.length, nameAt, nameEnd);
      if (order <= 0) at += (nameEnd - at + 8) & ~7;
      if (order < 0) before = at;
    }
    parts.push(index.subarray(start, before), ...(entry ? [record(entry, stamp)] : []));
    count += Number(entry !== undefined) - Number(order === 0);
  }
  return sealed(format, count, [...parts, index.subarray(at, end)]);
}

function sealed(format: ObjectFormat, count: number, records: readonly Buffer[]): Buffer {
  const header = Buffer.alloc(HEADER_LENGTH, "DIRC");
  header.writeUInt32BE(VERSION, 4);
  header.writeUInt32BE(count, 8);
  const body = Buffer.concat([header, ...records]);
  return Buffer.concat([body, createHash(format).update(body).digest()]);
}

function record({ path, mode, blob }: TreeEntry, stamp: FileStamp | undefined): Buffer {
  const name = pathToBytes(path);
  const flagsAt = 40 + blob.length / 2;
  const nameAt = flagsAt + (stamp ? 2 : 4);
  const bytes = Buffer.allocUnsafe((nameAt + name.length + 8) & ~7).fill(0);
  bytes.writeUInt32BE(stamp?.modifiedSeconds ?? 0, 8);
  bytes.writeUInt32BE(Number.parseInt(mode, 8), 24);
  bytes.writeUInt32BE((stamp?.size ?? 0) % 2 ** 32, 36);
  bytes.write(blob, 40, "hex");
  bytes.writeUInt16BE(Math.min(name.length, MAX_NAME_LENGTH) | (stamp ? 0 : EXTENDED_FLAG), flagsAt);
  if (!stamp) bytes.writeUInt16BE(SKIP_WORKTREE_FLAG, flagsAt + 2);
  name.copy(bytes, nameAt);
  return bytes;
}
