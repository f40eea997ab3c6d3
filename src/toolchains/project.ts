import type { ProjectSettings } from "../config/project-settings.js";
import type { FileChange } from "../domain/change.js";
import type { CommandResult } from "../domain/command.js";
import type { TestRun, TestSelection } from "../domain/test-run.js";
import type { Repository } from "../ports/git.js";
import type { TrustLevel, Workspace, WorkspaceCommand } from "../workspace/workspace.js";
import type { FileRole, InstallStep, Module } from "./toolchain.js";

export interface ProjectSpec {
  readonly repository: Repository;
  readonly baseCommit: string;
  readonly settings: ProjectSettings;
  /** An untrusted install gets no registry credentials. */
  readonly trust: TrustLevel;
  /** An environment in whose making a change has a hand is then kept for this owner alone. */
  readonly changeOwner?: string;
  /** Tells of an install starting, a refused host or a version mismatch. */
  onNotice(notice: ProjectNotice): void;
}

export interface ProjectNotice {
  readonly kind: "progress" | "warning" | "egress_refused";
  readonly text: string;
}

/** A repository's modules and commands, as its base commit defines them. */
export interface Project {
  readonly modules: readonly Module[];
  /** The nearest module above `path`; of several in one folder, the one whose toolchain knows the file. */
  moduleOf(path: string): Module | undefined;
  /** The modules that hold `paths`, and those that depend on them. */
  affectedBy(paths: readonly string[]): readonly Module[];
  roleOf(path: string): FileRole;
  /** A fresh workspace of base plus `changes`. */
  openWorkbench(changes: readonly FileChange[]): Promise<Workbench>;
  /** Lends a throwaway tree with the module's package manager and a way to its registries. No package is installed. */
  withRegistries<Result>(job: RegistryJob, use: (step: InstallStep) => Promise<Result>): Promise<Result>;
  /** Identifies the environment, set-up and commands of `module` on base plus `changes`, and installs nothing. */
  fingerprint(module: Module, changes: readonly FileChange[]): Promise<string>;
}

export interface RegistryJob {
  readonly module: Module;
  readonly changes: readonly FileChange[];
  /** For a job whose result is the workspace's changes. Otherwise manifests and lockfiles are adapted to this machine. */
  readonly keepsTree?: boolean;
  readonly signal?: AbortSignal;
}

export interface Projects {
  load(spec: ProjectSpec): Promise<Project>;
}

export interface RunOptions {
  readonly timeoutSeconds?: number;
  readonly signal?: AbortSignal;
  /** Called once the command runs, and the harness has only to wait. */
  onStart?(): void;
}

/** A workspace in which a project's modules can be made ready and run. */
export interface Workbench {
  readonly workspace: Workspace;
  /**
   * Attaches the module's environment, installing it if it is not cached, and runs its set-up. Cheap to repeat.
   * Throws `environment`, with the lines that would cure it, if the install fails twice.
   * Returns the failed command, if the project's own set-up fails.
   */
  prepare(module: Module, options?: RunOptions): Promise<FailedSetup | undefined>;
  /** Prepares first; a failed set-up becomes a load error. The set-up is repeated if sources have changed since. */
  runTests(module: Module, selection: TestSelection, options?: RunOptions): Promise<TestRun>;
  /** Runs a check or a formatter in the module's folder, with its runtime, variables and services. */
  runInModule(module: Module, script: string, options?: RunOptions): Promise<CommandResult>;
  /** Runs any command with the runtimes of all prepared modules. */
  run(command: WorkspaceCommand): Promise<CommandResult>;
  /** From now on, `prepare` installs from the manifests of base plus `changes`, not those it was opened with. */
  adoptManifests(changes: readonly FileChange[]): Promise<void>;
  dispose(): Promise<void>;
}

export interface FailedSetup extends CommandResult {
  readonly command: string;
}
