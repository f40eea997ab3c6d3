import type { FileChange } from "../domain/change.js";
import { PullwrightError } from "../domain/errors.js";
import { childOf, isGitFolderName } from "../domain/git-path.js";
import { lazy } from "../domain/lazy.js";
import type { Base } from "./base.js";
import { MAX_FILE_BYTES, MAX_PATH_LENGTH, namesIn, pacer, readRegular } from "./disk.js";
import type { FileStates, Unread } from "./file-states.js";
import { type IgnoreFile, isIgnored, isLitter, parseIgnoreFile } from "./ignore-rules.js";
import { type Entry, isWhiteout } from "./layers.js";
import type { Tracked } from "./tracked.js";
import { entryAt, ownEntry, type Volume } from "./volume.js";

const MAX_CHANGED_FILES = 100_000;
const MAX_CHANGED_BYTES = 512 * 2 ** 20;

interface Parts {
  readonly tree: Volume;
  readonly base: Base;
  readonly tracked: Tracked;
  readonly states: FileStates;
  /** Whether an untracked path is an environment's. */
  isKept(path: string, name: string): boolean;
}

type Found = FileChange | Unread;
type Rules = readonly IgnoreFile[] | undefined;

interface Folder {
  readonly path: string;
  /** Whether the base's entries show wherever the volume has none. */
  readonly isMerged: boolean;
  /** Whether the base has a folder here. */
  readonly isInBase: boolean;
  /** Read only once an untracked entry is met. Undefined inside an ignored folder, where only tracked files count. */
  rules(): Promise<Rules>;
  /** The names on the way to the one file to look at. Without it, everything is looked at. */
  readonly only: readonly string[] | undefined;
}

/** Finds how a tree differs from its base. It visits only what the volume itself holds, which in an overlay is the change. */
export class ChangeTracker {
  private readonly found = new Map<string, Found>();
  private stale: Set<string> | "everything" = "everything";
  private bytes = 0;
  private readonly pace = pacer();

  constructor(private readonly parts: Parts) {}

  /** Without a path: anything may have changed. */
  touched(path?: string): void {
    if (path === undefined || /(^|\/)\.gitignore$/.test(path)) this.stale = "everything";
    else if (this.stale !== "everything") this.stale.add(path);
  }

  async paths(): Promise<string[]> {
    return (await this.scan()).map(({ path }) => path);
  }

  /** A change that is too large is refused before it is read. */
  async changes(): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    for (const found of await this.scan()) {
      const change = "entry" in found ? this.parts.states.read(found) : found;
      if (!change) continue;
      this.record(change);
      changes.push(change);
      await this.pace();
    }
    return changes;
  }

  private async scan(): Promise<Found[]> {
    const stale = this.stale;
    // If the scan fails, the next one starts afresh.
    this.stale = "everything";
    const isMerged = (await this.parts.tree.beneath("")) !== undefined;
    const root = { path: "", isMerged, isInBase: true, rules: lazy(() => this.rulesIn("", [])) };
    ownEntry(this.parts.tree, "");
    if (stale === "everything") {
      this.found.clear();
      this.bytes = 0;
      for (const change of this.parts.tracked.unseenChanges) this.record(change);
      await this.visitFolder({ ...root, only: undefined });
    } else {
      for (const path of stale) await this.visitFolder({ ...root, only: path.split("/") });
    }
    this.stale = new Set();
    return [...this.found.values()].sort((first, second) => (first.path < second.path ? -1 : 1));
  }

  private async visitFolder(folder: Folder): Promise<void> {
    const { tree, base } = this.parts;
    const { path, only } = folder;
    const names = only?.slice(0, 1) ?? namesIn(childOf(tree.own, path));
    if (!only && !folder.isMerged) {
      const present = new Set(names);
      for (const name of base.names(path)) if (!present.has(name)) this.recordDeleted(childOf(path, name));
    }
    for (const name of names) if (!isGitFolderName(name)) await this.visit(folder, name);
    await this.pace();
  }

  private async visit(folder: Folder, name: string): Promise<void> {
    const { tree, base, tracked, states } = this.parts;
    const path = childOf(folder.path, name);
    const entry = ownEntry(tree, path);
    if (!entry || isWhiteout(entry.status)) return this.recordDeleted(path);
    if (entry.status.isDirectory()) return this.enter(folder, name, entry);
    const isFile = entry.status.isFile() || entry.status.isSymbolicLink();
    if (!isFile) return this.recordDeleted(path);
    const inBase = folder.isInBase ? base.layers.entry(path) : undefined;
    if (!inBase && !tracked.has(path) && (await this.isLeftOut(folder, name, false))) return;
    const change = states.lookAt(path, entry, inBase);
    if (!change) return this.forget(path);
    if (inBase?.status.isDirectory() && !base.submodules.has(path)) this.recordDeleted(path);
    this.record(change);
  }

  private async enter(parent: Folder, name: string, entry: Entry): Promise<void> {
    const { tree, base, tracked } = this.parts;
    const path = childOf(parent.path, name);
    if (tracked.isSubmodule(path)) return;
    const standing = parent.isMerged ? await tree.standingOf(path, entry) : "hiding";
    const isInBase = standing === "copied" || base.isFolder(path);
    if (!isInBase || base.submodules.has(path)) this.recordDeleted(path);
    if (!isInBase && !tracked.has(path)) {
      if (await this.isLeftOut(parent, name, true)) return;
      if (path.length > MAX_PATH_LENGTH) throw tooMuch(`folders nested too deeply, in ${path.split("/", 1)[0]}`);
    }
    return this.visitFolder({
      path,
      only: parent.only?.slice(1),
      isMerged: isInBase && standing !== "hiding",
      isInBase,
      rules: lazy(async () => {
        const outer = await parent.rules();
        return outer && !isIgnored(outer, path, true) ? this.rulesIn(path, outer) : undefined;
      }),
    });
  }

  private async isLeftOut(folder: Folder, name: string, isFolder: boolean): Promise<boolean> {
    const path = childOf(folder.path, name);
    if (isLitter(name) || this.parts.isKept(path, name)) return true;
    const rules = await folder.rules();
    return !rules || isIgnored(rules, path, isFolder);
  }

  private async rulesIn(folder: string, outer: readonly IgnoreFile[]): Promise<Rules> {
    const path = childOf(folder, ".gitignore");
    const entry = await entryAt(this.parts.tree, path);
    return entry?.status.isFile() ? [...outer, parseIgnoreFile(folder, readRegular(entry.onHost, path))] : outer;
  }

  private recordDeleted(path: string): void {
    if (!this.parts.base.has(path)) return;
    for (const gone of this.parts.base.pathsAt(path)) this.record({ path: gone, deleted: true });
  }

  private record(change: Found): void {
    this.forget(change.path);
    this.found.set(change.path, change);
    this.bytes += sizeOf(change);
    if (this.found.size > MAX_CHANGED_FILES) throw tooMuch(`over ${MAX_CHANGED_FILES} files, such as ${change.path}`);
    if (this.bytes > MAX_CHANGED_BYTES) throw tooMuch(`over ${MAX_CHANGED_BYTES / 2 ** 20} MB, with ${change.path}`);
  }

  private forget(path: string): void {
    this.bytes -= sizeOf(this.found.get(path));
    this.found.delete(path);
  }
}

function sizeOf(change: Found | undefined): number {
  // One file that is too large is named as such when it is read.
  if (change && "entry" in change) return Math.min(change.entry.status.size, MAX_FILE_BYTES);
  return change && "content" in change ? change.content.length : 0;
}

const tooMuch = (what: string) =>
  new PullwrightError("workspace", `The change has ${what}.`, "Delete what was generated, or list it in .gitignore.");
