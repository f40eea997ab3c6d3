import type { Stats } from "node:fs";
import type { FileChange, FileMode } from "../domain/change.js";
import { linkTarget, MAX_FILE_BYTES, readRegular, statusOf } from "./disk.js";
import { markNewer } from "./files.js";
import type { Entry } from "./layers.js";

export type Written = Extract<FileChange, { mode: FileMode }>;

export interface Unread {
  readonly path: string;
  readonly entry: Entry;
  readonly inBase: Entry | undefined;
}

interface State {
  readonly status: Stamp;
  /** Absent while the file is as in the base. */
  readonly change?: Written | undefined;
}

type Stamp = Pick<Stats, "ino" | "size" | "mtimeMs" | "ctimeMs">;

const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): Stamp => ({ ino, size, mtimeMs, ctimeMs });

// No command can set a file's ctime, so an edit cannot hide by restoring the size and the modification time.
const isSame = (a: Stamp, b: Stamp) =>
  a.ino === b.ino && a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs;

const modeOf = (status: Stats): FileMode =>
  status.isSymbolicLink() ? "120000" : status.mode & 0o100 ? "100755" : "100644";

const isLike = (own: Stats, original: Stats | undefined): boolean =>
  original?.size === own.size && !original.isDirectory() && modeOf(original) === modeOf(own);

/** Remembers how each file compared with the base, so that it is read again only once it has been touched. */
export class FileStates {
  private readonly states = new Map<string, State>();

  /** `onHost` is a fresh copy of the base's file. */
  recordCopy(path: string, onHost: string): void {
    const status = statusOf(onHost);
    if (status) this.states.set(path, { status: stampOf(status) });
  }

  /** How a file or link differs from the base, if it does. It is read only if its size and mode do not tell. */
  lookAt(path: string, entry: Entry, inBase: Entry | undefined): Written | Unread | undefined {
    const known = this.states.get(path);
    if (known && isSame(known.status, entry.status)) return known.change;
    const unread = { path, entry, inBase };
    return isLike(entry.status, inBase?.status) ? this.read(unread) : unread;
  }

  read({ path, entry, inBase }: Unread): Written | undefined {
    const known = this.states.get(path);
    const original = inBase?.status;
    const content = contentOf(path, entry, original?.size);
    const mode = modeOf(entry.status);
    const asBase = inBase && isLike(entry.status, original) && content.equals(contentOf(path, inBase, original?.size));
    const change = asBase ? undefined : { path, mode, content };

    const edited = known?.change ? !content.equals(known.change.content) : !asBase;
    const status = edited ? datedAfter(known?.status ?? original, entry) : entry.status;
    this.states.set(path, { status: stampOf(status), change });
    return change;
  }
}

function contentOf(path: string, { onHost, status }: Entry, baseSize = 0): Buffer {
  return status.isSymbolicLink() ? linkTarget(onHost) : readRegular(onHost, path, Math.max(MAX_FILE_BYTES, baseSize));
}

/** A command can edit a file twice in a second, or move an old one into its place. Caches must still see a new file. */
function datedAfter(previous: Stamp | undefined, { onHost, status }: Entry): Stats {
  if (!previous || Math.floor(status.mtimeMs / 1000) > Math.floor(previous.mtimeMs / 1000)) return status;
  markNewer(onHost, previous);
  return statusOf(onHost) ?? status;
}
