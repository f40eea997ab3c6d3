import type { DiffEntry, FileChange, FileMode } from "../domain/change.js";
import type { CachedFolder } from "./cache.js";

export interface Git {
  /** `location` is a URL, a bare repository, or any folder of a working tree. */
  open(location: string, authorization?: GitAuthorization): Promise<Repository>;
  /** Removes the mirrors that have lain unused this long, except those of the locations `kept`. Returns how many. */
  clean(unusedForMs: number, kept: readonly string[]): Promise<number>;
  /** The mirrors, by their repository's id. */
  mirrors(): Promise<ReadonlyMap<string, CachedFolder>>;
}

/** Gives a current Authorization header for an http(s) remote. It replaces the user's own credentials. */
export type GitAuthorization = () => Promise<string>;

/** What `packCommit` gave for this commit, if it was stored. */
export type PackOf = (commit: string) => Promise<Uint8Array | undefined>;

export interface TreeEntry {
  readonly path: string;
  readonly mode: FileMode;
  readonly blob: string;
}

/** Without `mode` and `blob`, the file is gone. */
export type ChangedFile = Pick<TreeEntry, "path"> & Partial<TreeEntry>;

export interface BlobContent {
  readonly id: string;
  readonly content: Buffer;
}

/** The files of one commit or tree. */
export interface Tree {
  readonly id: string;
  /** By path, in git's order. Read once, and shared by the process's runs. */
  entries(): Promise<ReadonlyMap<string, TreeEntry>>;
  /** The paths below `folder` at any depth, in git's order, found without a look at the others. The root is `.`. */
  pathsIn(folder: string): Promise<readonly string[]>;
  /** The files of exactly this name, in any folder. */
  pathsNamed(name: string): Promise<readonly string[]>;
  /** Undefined if there is no such file, or the repository lacks its blob. A link reads as its target's name. */
  read(path: string): Promise<Buffer | undefined>;
  /** For the tree of a commit: its committer's time, in milliseconds since the epoch. */
  committedAt?(): Promise<number | undefined>;
}

export interface PinnedRef {
  /** The branch's short name where the ref is one, else the ref as given. */
  readonly ref: string;
  readonly commit: string;
}

export interface Identity {
  readonly name: string;
  readonly email: string;
}

export interface NewCommit {
  readonly tree: string;
  readonly parent: string;
  /** Makes it a merge of this commit into `parent`. */
  readonly merged?: string;
  /** `key` is the path of an SSH key, or the id of a GPG key. */
  readonly signing?: { readonly format: "ssh" | "gpg"; readonly key: string };
  readonly message: string;
  readonly author: Identity;
  /** Milliseconds since the epoch. Unsigned, the same fields always give the same commit. */
  readonly at: number;
}

export interface LoggedCommit {
  readonly id: string;
  readonly author: Identity;
  /** When it was committed, in milliseconds since the epoch. */
  readonly at: number;
  readonly message: string;
}

export interface ParentedCommit extends LoggedCommit {
  readonly parents: readonly string[];
}

export interface Ancestor {
  readonly id: string;
  /** It has no parent, or a shallow clone hides them. */
  readonly isRoot: boolean;
}

export interface CommitWithPaths extends LoggedCommit {
  /** What it changed; nothing for a merge. Absent if the repository lacks trees of the commits asked for. */
  readonly paths?: readonly string[];
}

export interface BlamedRange {
  readonly line: number;
  readonly endLine: number;
  readonly commit: string;
}

export interface BranchUpdate {
  readonly branch: string;
  readonly commit: string;
  /** Where the branch must be now. Without it, the branch must not exist. */
  readonly expected?: string;
}

export type PushOutcome =
  { readonly ok: true } | { readonly ok: false; readonly cause: "moved" | "rejected"; readonly reason: string };

/** The user's checkout. Only `apply` writes to it. */
export interface WorkingTree {
  /** Paths that differ from HEAD, untracked ones included and ignored ones not. */
  dirtyPaths(): Promise<readonly string[]>;
  /** What `dirtyPaths` names, with content as git would commit it. */
  uncommittedChanges(): Promise<readonly FileChange[]>;
  /**
   * Takes the difference between two of the mirror's trees into the files, wholly or not at all. Files that hold one
   * of its `earlier` versions, given newest first, get only the rest. Returns the tree that it started from.
   */
  apply(from: string, to: string, earlier?: readonly string[]): Promise<string>;
}

/** Where one commit is laid out on the host. */
export interface CheckoutPlace {
  readonly commit: string;
  /** Holds the files, byte for byte as git stores them, and an empty `.git`. */
  readonly files: string;
  /** Serves as their `.git`. It holds the commit's history and tags, and nothing later. */
  readonly gitFolder: string;
}

export interface CheckoutContents {
  readonly fileCount: number;
  readonly bytes: number;
  /** Each is an empty folder. */
  readonly submodules: readonly string[];
  /** Files that are left out because the repository lacks their blobs. */
  readonly missing: readonly string[];
}

/** What makes a checkout of one commit from that of another. */
export interface CheckoutLayer {
  readonly changes: readonly FileChange[];
  /** The time that the changed files must bear, since git's index records it. */
  readonly modifiedSeconds: number;
  writeGitFolder(gitFolder: string): Promise<void>;
}

/** A repository, through the harness's own mirror of it. Revisions are full ids unless called `ref`. */
export interface Repository {
  /** Stable for one location, and safe as a folder name. */
  readonly id: string;
  readonly isSealed?: boolean;
  /** The absolute path or the URL, without credentials. */
  readonly location: string;
  readonly workingTree?: WorkingTree;
  /** Resolves `ref` (default: the repository's HEAD) at the source, and brings its history into the mirror. */
  pin(ref?: string): Promise<PinnedRef>;
  mergeBase(first: string, second: string): Promise<string | undefined>;
  /** The newest commits on `to`'s line of first parents that `from` lacks, or with `everyParent` on all lines. */
  log(from: string, to: string, options?: { readonly everyParent?: boolean }): Promise<readonly LoggedCommit[]>;
  /** The newest commits on the line of first parents from `commit`, or with `everyParent` on all lines. */
  lineage(commit: string, options?: { readonly everyParent?: boolean }): Promise<readonly ParentedCommit[]>;
  /** The newest commits that `commit` reaches, itself first. */
  ancestors(commit: string, limit: number): Promise<readonly Ancestor[]>;
  describeCommits(ids: readonly string[]): Promise<readonly CommitWithPaths[]>;
  /** Who last changed more than white space in each line. Empty without the file, the lines or their older blobs. */
  blame(commit: string, path: string, line: number, endLine: number): Promise<readonly BlamedRange[]>;
  /** The tree that merging two commits gives. The files in `conflicts` hold conflict markers, or one side's version. */
  merge(ours: string, theirs: string): Promise<{ readonly tree: string; readonly conflicts: readonly string[] }>;
  tree(revision: string): Promise<Tree>;
  /** Undefined if the repository lacks it. */
  readBlob(id: string): Promise<Buffer | undefined>;
  /** The first `maxBytes` of each, in order and as fast as they are taken. Those that the repository lacks are left out. */
  readBlobs(ids: readonly string[], maxBytes: number): AsyncIterable<BlobContent>;
  /** The files that differ, or without `from` all, some at a time. A path that no checkout may hold is left out. */
  changedFiles(from: string | undefined, to: string): AsyncIterable<readonly ChangedFile[]>;
  diffEntries(from: string, to: string): Promise<readonly DiffEntry[]>;
  /** A unified diff, for people and models. */
  diffText(from: string, to: string, options?: { readonly ignoreWhitespace?: boolean }): Promise<string>;
  /** The changes that turn `from` into `to`. A submodule's content is its commit's id. */
  changesBetween(from: string, to: string): Promise<readonly FileChange[]>;
  /** Creates both folders of `place`, with hard links to whatever the unchanging checkout `nearby` has in common. */
  checkOut(place: CheckoutPlace, nearby?: CheckoutPlace): Promise<CheckoutContents>;
  /** Undefined if `commit` differs from `whole` in too many files or bytes, or in a blob that is missing. */
  layerOver(whole: CheckoutPlace, commit: string, mostFiles: number): Promise<CheckoutLayer | undefined>;
  /** The id of the tree that `changes` make of `base`. */
  writeTree(base: string, changes: readonly FileChange[]): Promise<string>;
  /** The id of the tree that unified diffs make of `base`. Throws `usage` if one does not apply. */
  applyPatches(base: string, patches: readonly string[]): Promise<string>;
  commit(commit: NewCommit): Promise<string>;
  /** What a commit adds to its parents, from which any mirror can `restore` it. */
  packCommit(commit: string): Promise<Uint8Array>;
  /** Sees that the mirror has `commit`: from its pack, or else from the source. Throws `usage` if neither has it. */
  restore(commit: string, packOf?: PackOf): Promise<void>;
  /** The user's git name and address, where they are set. */
  userIdentity(): Promise<Identity | undefined>;
  /** Where `branch` is at the source. */
  branchTip(branch: string): Promise<string | undefined>;
  /** Safe to repeat. It succeeds only once the source's branch is seen at the commit. */
  push(update: BranchUpdate): Promise<PushOutcome>;
  /**
   * The repository as it was at `commit`, in a mirror of its own that holds nothing later. It has its own id, and so its
   * own checkouts, environments and index. `owner` tells apart the users of one commit. It is good while this is open.
   */
  sealedAt(commit: string, owner: string): Promise<Repository>;
  /** Removes what `sealedAt` made for `owner`, and gives the id that it had. */
  removeSealed(owner: string): Promise<string>;
  /** Ends the helper processes. */
  close(): Promise<void>;
}
