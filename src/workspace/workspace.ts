import type { FileChange } from "../domain/change.js";
import type { CommandResult } from "../domain/command.js";
import type { CachedFolder } from "../ports/cache.js";
import type { Repository } from "../ports/git.js";
import type { Egress } from "../ports/sandbox.js";

/** Where every tree is mounted. */
export const WORKSPACE_ROOT = "/workspace";
/** Writable, outside the tree, and kept between one workspace's commands: reports, build caches and HOME. */
export const SCRATCH_ROOT = "/scratch";
/** Where an environment's own files are mounted. A workspace's writes there reach no other workspace. */
export const environmentRoot = (name: string): string => `/env/${name}`;

/** Environments and stored results are shared only within one level. */
export type TrustLevel = "trusted" | "untrusted";

/** What a toolchain's programs need in the sandbox. */
export interface Runtime {
  /** Host paths, mounted read-only where they are. */
  readonly readable: readonly string[];
  /** Put before the system's PATH. */
  readonly path: readonly string[];
  readonly variables: Readonly<Record<string, string>>;
}

export interface WorkspaceCommand {
  /** Run by bash. */
  readonly script: string;
  /** Relative to the tree's root. */
  readonly folder?: string;
  /** Merged in order: the first one's PATH and variables win. */
  readonly runtimes?: readonly Runtime[];
  /** Can only shorten the sandbox's limit. */
  readonly timeoutSeconds?: number;
  /** It reads the whole tree on every core, so the process runs only a few of its kind at once. */
  readonly scansTree?: boolean;
  /** It runs packages' install scripts. */
  readonly installs?: boolean;
  readonly egress?: Egress;
  readonly signal?: AbortSignal;
  /** Called once the command runs, and the harness has only to wait. */
  onStart?(): void;
}

/**
 * A base commit, environments and a change set. Operations take turns.
 * A path that leaves the tree, by `..` or through a link, or lies in `.git`, is a `workspace` error.
 */
export interface Workspace {
  exec(command: WorkspaceCommand): Promise<CommandResult>;
  /** Undefined if there is no such file. Relative to the tree, or absolute below WORKSPACE_ROOT or SCRATCH_ROOT. */
  readFile(path: string): Promise<Buffer | undefined>;
  /** Creates missing folders and keeps an existing file's mode. Takes the same paths as `readFile`. */
  writeFile(path: string, content: Uint8Array | string): Promise<void>;
  /** The regular files below `folder`, at any depth, as paths that `readFile` takes. Empty if it is absent. */
  listFiles(folder: string): Promise<readonly string[]>;
  /** How the tree differs from base, however it came about, without ignored files and environments. Sorted. */
  changes(): Promise<readonly FileChange[]>;
  /** The paths of `changes`, for which hardly any file needs reading. */
  changedPaths(): Promise<readonly string[]>;
  /** Mounts `environment` for all later commands, in place of any of the same name. */
  attach(environment: Environment): Promise<void>;
  dispose(): Promise<void>;
}

export interface WorkspaceSpec {
  readonly repository: Repository;
  /** Git in the sandbox sees this commit's history and nothing later. */
  readonly baseCommit: string;
  readonly changes: readonly FileChange[];
}

/** Installed third-party dependencies. Immutable, and shared by every workspace that has the same key. */
export interface Environment {
  readonly name: string;
  readonly key: string;
}

export interface EnvironmentRecipe {
  /** Safe as a folder name. */
  readonly name: string;
  readonly trust: TrustLevel;
  /** Whatever decides the result, besides the repository, the trust level and the platform. */
  readonly fingerprint: readonly string[];
  /** Names of folders, such as `node_modules`, that are kept wherever in the tree the install made them. */
  readonly keepInTree: readonly string[];
  /** Fills `environmentRoot(name)` and the kept folders. If it throws, nothing is cached. */
  install(workspace: Workspace): Promise<void>;
}

export interface Workspaces {
  open(spec: WorkspaceSpec): Promise<Workspace>;
  /** The cached environment, or else one built in a workspace of `spec`, once however many processes ask. */
  environment(spec: WorkspaceSpec, recipe: EnvironmentRecipe): Promise<Environment>;
  /** Removes those checkouts and environments of a sealed repository that are not in use. */
  forget(sealedId: string): Promise<void>;
  /** Removes what dead processes left, and the checkouts and environments that have lain unused this long. */
  clean(unusedForMs: number): Promise<{ readonly removed: number }>;
  /** The checkouts and environments, which never change. It first removes what dead processes left. */
  cached(): Promise<readonly CachedFolder[]>;
}
