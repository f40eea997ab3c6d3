import { chmodSync, lutimesSync, renameSync, rmSync, type Stats, symlinkSync, writeFileSync } from "node:fs";
import { PullwrightError } from "../domain/errors.js";
import { childOf, isGitFolderName, onDisk, parentOf, pathFromBytes, pathToBytes } from "../domain/git-path.js";
import { linkTarget, MAX_PATH_LENGTH, pacer } from "./disk.js";
import type { Entry } from "./layers.js";
import { candidatesIn, entryAt, ownEntry, stepsTo, type Volume } from "./volume.js";
import { SCRATCH_ROOT, WORKSPACE_ROOT } from "./workspace.js";

const MAX_LINKS = 40;
const MAX_NAME_BYTES = 255;

export interface Place {
  /** Absolute in the sandbox, with no link in it. */
  readonly inSandbox: string;
  readonly volume: Volume;
  /** Relative to the volume. */
  readonly path: string;
  readonly entry: Entry | undefined;
}

/** The tree and the scratch folder as a command would see them, worked out on the host without following a link out. */
export class Files {
  /** `volumeAt` gives what is mounted at a path in the sandbox, and must know both roots. */
  constructor(private readonly volumeAt: (target: string) => Volume | undefined) {}

  async resolve(given: string): Promise<Place> {
    const root = isBelow(given, SCRATCH_ROOT) ? SCRATCH_ROOT : WORKSPACE_ROOT;
    const volume = this.volumeAt(root);
    if (!volume || given.includes("\0") || given.length > MAX_PATH_LENGTH) throw refusal(given, "is not a valid path");
    const top: Place = { inSandbox: root, volume, path: "", entry: ownEntry(volume, "") };
    const trail: Place[] = [];
    const pending: string[] = [];
    const follow = (path: string) => {
      if (path.startsWith("/") && !isBelow(path, root)) throw refusal(given, `leads outside ${root}`);
      if (path.startsWith("/")) trail.length = 0;
      pending.unshift(...path.slice(path.startsWith("/") ? root.length : 0).split("/"));
    };
    follow(given);
    for (let links = 0, name = pending.shift(); name !== undefined; name = pending.shift()) {
      if (name === "" || name === ".") continue;
      if (name === "..") {
        if (!trail.pop()) throw refusal(given, `leads outside ${root}`);
        continue;
      }
      if (isGitFolderName(name)) throw refusal(given, "lies in .git");
      if (pathToBytes(name).length > MAX_NAME_BYTES) throw refusal(given, "has too long a name");
      const place = await this.child(trail.at(-1) ?? top, name);
      if (!place.entry?.status.isSymbolicLink()) trail.push(place);
      else if (++links > MAX_LINKS) throw refusal(given, "leads through too many links");
      else follow(pathFromBytes(linkTarget(place.entry.onHost)));
    }
    return trail.at(-1) ?? top;
  }

  /** The regular files below `folder`, as absolute paths in the sandbox. Links are not followed. */
  async list(folder: Place): Promise<string[]> {
    const pace = pacer();
    const found: string[] = [];
    const pending = folder.entry?.status.isDirectory() ? [folder] : [];
    for (let parent = pending.pop(); parent; parent = pending.pop()) {
      for (const name of await candidatesIn(parent.volume, parent.path)) {
        const place = isGitFolderName(name) ? undefined : await this.child(parent, name);
        if (place?.entry?.status.isFile()) found.push(place.inSandbox);
        else if (place?.entry?.status.isDirectory()) pending.push(place);
        await pace();
      }
    }
    return found.sort();
  }

  private async child(parent: Place, name: string): Promise<Place> {
    const inSandbox = childOf(parent.inSandbox, name);
    const path = childOf(parent.path, name);
    const entry = parent.entry?.status.isDirectory() ? await entryAt(parent.volume, path) : undefined;
    const mounted = entry?.status.isDirectory() ? this.volumeAt(inSandbox) : undefined;
    if (mounted) return { inSandbox, volume: mounted, path: "", entry: ownEntry(mounted, "") };
    return { inSandbox, volume: parent.volume, path, entry };
  }
}

const isBelow = (path: string, root: string): boolean => path === root || path.startsWith(`${root}/`);

export const refusal = (path: string, why: string) =>
  new PullwrightError("workspace", `${JSON.stringify(path.slice(0, MAX_PATH_LENGTH))} ${why}.`);

export async function makeFolders(volume: Volume, folder: string): Promise<void> {
  for (const step of stepsTo(folder)) {
    const entry = await entryAt(volume, step);
    if (entry && !entry.status.isDirectory()) throw refusal(step, "is not a folder");
    await volume.ownFolder(step);
  }
}

/** Writes by way of `draft` and a rename, which replaces a link, a read-only file or a whiteout alike. */
export async function putFile(volume: Volume, path: string, content: Uint8Array, mode: number | "link", draft: string) {
  await makeFolders(volume, parentOf(path));
  const previous = await entryAt(volume, path);
  rmSync(draft, { force: true });
  if (mode === "link") {
    symlinkSync(Buffer.from(content), draft);
  } else {
    writeFileSync(draft, content, { flag: "wx" });
    chmodSync(draft, mode);
  }
  markNewer(draft, previous?.status);
  renameSync(draft, onDisk(childOf(volume.own, path)));
}

/** Dates a file after every build output, and in a later second than it had: Python's bytecode cache sees only seconds. */
export function markNewer(path: string, previous: Pick<Stats, "mtimeMs"> | undefined): void {
  const seconds = Math.max((Date.now() + 1) / 1000, Math.floor((previous?.mtimeMs ?? 0) / 1000) + 1);
  lutimesSync(onDisk(path), seconds, seconds);
}
