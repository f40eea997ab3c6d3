import type { ModuleSettings, ProjectSettings } from "../config/project-settings.js";
import type { CommandResult } from "../domain/command.js";
import type { TestCase, TestReport, TestSelection } from "../domain/test-run.js";
import type { Tree } from "../ports/git.js";
import type { Host } from "../ports/host.js";
import type { Egress, RegistryCredential } from "../ports/sandbox.js";
import type { Runtime, Workspace } from "../workspace/workspace.js";

/** One ecosystem: how its projects are found, installed and tested. */
export interface Toolchain {
  readonly name: string;
  /** Reads the tree only. The machine is not asked until a module's `dependencies` are needed. */
  discover(context: DiscoveryContext): Promise<readonly Module[]>;
}

export interface DiscoveryContext {
  /** The base commit: commands never come from the change under test. */
  readonly tree: Tree;
  readonly host: Host;
  readonly settings: ProjectSettings;
  /** What people wrote down for a folder. A toolchain tries `settings`, `instructions`, its manifests, then `ci`. */
  declared(folder: string): Promise<DeclaredCommands>;
}

export interface DeclaredCommands {
  readonly settings: ModuleSettings;
  /** Command lines quoted in AGENTS.md or CLAUDE.md, of any toolchain. */
  readonly instructions: readonly string[];
  /** Command lines of CI files, of any toolchain. */
  readonly ci: readonly string[];
}

/**
 * `test` holds test cases. `fixture` supports them: data, helpers, snapshots.
 * `runner_config` can change what runs or counts as passing. `manifest` declares or locks dependencies.
 */
export type FileRole = "source" | "test" | "fixture" | "runner_config" | "manifest" | "docs";

export interface Check {
  readonly name: "build" | "lint" | "types" | "format";
  readonly command: string;
}

/** A folder with commands of its own, which all run in that folder. */
export interface Module {
  /** Relative to the repository's root, which is `.`. */
  readonly folder: string;
  readonly toolchain: string;
  /** Folders of the modules that this one uses. */
  readonly dependsOn: readonly string[];
  /** For the manifests in `tree`, which may differ from base's. Throws `environment` if a program is missing. */
  dependencies(tree: Tree): Promise<Dependencies>;
  /** Installs and builds the project itself, offline, in each fresh tree. */
  readonly setup: readonly string[];
  readonly tests?: TestRunner;
  readonly checks: readonly Check[];
  /** The command that formats those of `paths` that the repository's formatter covers. */
  formatCommand?(paths: readonly string[]): string | undefined;
  /** Undefined for a file that this toolchain has no view on. Paths are relative to the repository's root. */
  roleOf(path: string): FileRole | undefined;
  /** The ways in which an edit of a manifest or a runner's configuration changes how tests run or are judged. */
  runnerChanges?(path: string, before: string | undefined, after: string | undefined): readonly string[];
  /** For a manifest: `before`, with only the test-only dependencies of `after` taken over. */
  withTestDependencies?(path: string, before: string, after: string): string;
  /** Where tests share a file with the source, as in Rust: the code of `source` with the tests of `tests`. */
  graftTests?(path: string, source: string, tests: string): string;
}

export interface Dependencies {
  /** Modules that share an install, such as the packages of one workspace, give the same name. */
  readonly environmentName: string;
  /** Blob ids of manifests and lockfiles, program versions, and the install commands. */
  readonly fingerprint: readonly string[];
  readonly keepInTree: readonly string[];
  /** For every command of the module, installing included. */
  readonly runtime: Runtime;
  /** Such as a pinned version that is not installed. */
  readonly warnings: readonly string[];
  /** Where the machine's package managers get packages. Asked only when an install is due. */
  sources(): Promise<PackageSources>;
  install(step: InstallStep): Promise<void>;
  /** Runs before `install`, and also where the settings replace it: fetches a package manager, makes a virtualenv. */
  installTools?(step: InstallStep): Promise<void>;
  /** No environment is built and no proxy opened, unless the settings give an `install` command. */
  readonly nothingToInstall?: boolean;
  /** The folder whose `install` setting applies, where modules share an install. By default the module's own. */
  readonly installFolder?: string;
}

export interface PackageSources {
  readonly hosts: readonly string[];
  readonly credentials: readonly RegistryCredential[];
}

export interface InstallStep {
  readonly workspace: Workspace;
  readonly egress: Egress;
  /** It is for an evaluation's agent, who must find no later version of the repository's own code. */
  readonly isSealed: boolean;
  /** Its tree may be published, so setting up the tools must not edit it. */
  readonly keepsTree: boolean;
  /** Runs with the runtime and the proxy, by default in the repository's root. Throws `environment` if it fails. */
  run(script: string, options?: InstallOptions): Promise<CommandResult>;
}

export interface InstallOptions {
  readonly folder?: string;
  readonly variables?: Readonly<Record<string, string>>;
  /** Return a failure instead of throwing it. */
  readonly mayFail?: boolean;
}

export interface TestRunner {
  /** Such as `vitest`. */
  readonly name: string;
  /** Whether the whole suite includes this test file, for a runner that would also run others when they are named. */
  covers?(path: string): boolean;
  /** The cases that a new file declares, for a runner that would run its neighbours too if given the file. */
  casesIn?(path: string, content: string): readonly TestCase[];
  /** `reportFolder` is a new, empty folder below SCRATCH_ROOT. */
  invocation(selection: TestSelection, reportFolder: string): TestInvocation;
}

export interface TestInvocation {
  /** As a person would type it. */
  readonly display: string;
  readonly script: string;
  /** Reporters and plugins to write first, by absolute path below `reportFolder`. */
  readonly files?: Readonly<Record<string, string>>;
  readReport(workspace: Workspace, result: CommandResult): Promise<TestReport>;
}
