import { existsSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SandboxSettings } from "../config/sandbox-settings.js";
import type { FileChange } from "../domain/change.js";
import type { CommandResult } from "../domain/command.js";
import { PullwrightError } from "../domain/errors.js";
import { SAYS_DISK_IS_FULL } from "../domain/machine-faults.js";
import type { Slots } from "../domain/slots.js";
import { Turns } from "../domain/turns.js";
import type { Mount, Sandbox } from "../ports/sandbox.js";
import type { Attachments } from "./attachments.js";
import type { Base } from "./base.js";
import type { ChangeTracker } from "./change-tracker.js";
import { MAX_FILE_BYTES, notRegular, readRegular, removeTree, tooLarge } from "./disk.js";
import { Files, putFile } from "./files.js";
import { RESERVE_MB, requireRoom } from "./room.js";
import { SCRATCH_FOLDERS, variablesFor } from "./variables.js";
import { plainVolume, type Volume } from "./volume.js";
import { type Environment, SCRATCH_ROOT, WORKSPACE_ROOT, type Workspace, type WorkspaceCommand } from "./workspace.js";

/** Linux takes at most 128 KB in one argument. */
const MAX_INLINE_SCRIPT_BYTES = 100_000;
/** A command that has filled the disk may tidy up after itself. With more left than this, its word is not taken. */
const NEARLY_FULL_MB = 512;

interface Parts {
  /** The workspace's own folder on the host. */
  readonly folder: string;
  readonly base: Base;
  readonly tree: Volume;
  readonly tracker: ChangeTracker;
  readonly attachments: Attachments;
  readonly extraMounts: readonly Mount[];
  readonly sandbox: Sandbox;
  readonly settings: SandboxSettings;
  readonly scans: Slots;
}

const inTree = (inSandbox: string): string =>
  inSandbox.startsWith(`${WORKSPACE_ROOT}/`) ? inSandbox.slice(WORKSPACE_ROOT.length + 1) : inSandbox;

/** Operations take turns and no process outlives its command, so nothing changes under the host while it looks. */
export class SandboxedWorkspace implements Workspace {
  private readonly turns = new Turns();
  private readonly scratch: Volume;
  private readonly files: Files;
  private disposed = false;

  constructor(private readonly parts: Parts) {
    this.scratch = plainVolume(join(parts.folder, "scratch"));
    for (const name of Object.values(SCRATCH_FOLDERS)) mkdirSync(join(this.scratch.own, name));
    this.files = new Files((target) => {
      if (target === SCRATCH_ROOT) return this.scratch;
      return target === WORKSPACE_ROOT ? parts.tree : parts.attachments.volumeAt(inTree(target));
    });
  }

  exec(command: WorkspaceCommand): Promise<CommandResult> {
    return command.scansTree ? this.parts.scans.take(() => this.run(command), command.signal) : this.run(command);
  }

  private run(command: WorkspaceCommand): Promise<CommandResult> {
    return this.inTurn(async () => {
      const { sandbox, settings, tracker, folder } = this.parts;
      const { runtimes = [], egress, signal, onStart } = command;
      const cwd = await this.files.resolve(command.folder ?? "");
      if (!cwd.entry?.status.isDirectory()) {
        return { exitCode: 1, output: `There is no folder ${command.folder}.\n`, durationMs: 0 };
      }
      const readable = [...settings.readablePaths, ...runtimes.flatMap((runtime) => runtime.readable)];
      const script = this.scriptFor(command.script);
      const timeoutSeconds = Math.min(command.timeoutSeconds ?? Infinity, settings.limits.timeoutSeconds);
      // This tells a process in another container that the workspace is in use.
      utimesSync(folder, new Date(), new Date());
      tracker.touched();
      requireRoom(dirname(folder), "store");
      const result = await sandbox.run({
        argv: ["bash", "--norc", ...script.args],
        cwd: cwd.inSandbox,
        variables: variablesFor(runtimes),
        mounts: [...(await this.mounts(readable)), ...(command.installs ? [this.unusedHooks()] : []), ...script.mounts],
        limits: { ...settings.limits, timeoutSeconds },
        ...(egress && { egress }),
        ...(signal && { signal }),
        ...(onStart && { onStart }),
      });
      // A test that fails for want of room says nothing of the change, and must not be stored or shown to the agent.
      requireRoom(dirname(folder), "store", SAYS_DISK_IS_FULL.test(result.output) ? NEARLY_FULL_MB : RESERVE_MB);
      return result;
    });
  }

  readFile(path: string): Promise<Buffer | undefined> {
    return this.inTurn(async () => {
      const { entry } = await this.files.resolve(path);
      if (!entry || entry.status.isDirectory()) return undefined;
      if (!entry.status.isFile()) throw notRegular(path);
      return readRegular(entry.onHost, path);
    });
  }

  writeFile(given: string, content: Uint8Array | string): Promise<void> {
    return this.inTurn(async () => {
      const { volume, path, entry } = await this.files.resolve(given);
      const bytes = typeof content === "string" ? Buffer.from(content) : content;
      if (entry && !entry.status.isFile()) throw notRegular(given);
      if (bytes.length > MAX_FILE_BYTES) throw tooLarge(given);
      await putFile(volume, path, bytes, (entry?.status.mode ?? 0o644) & 0o777, join(this.parts.folder, "draft"));
      if (volume === this.parts.tree) this.parts.tracker.touched(path);
    });
  }

  listFiles(folder: string): Promise<readonly string[]> {
    return this.inTurn(async () => (await this.files.list(await this.files.resolve(folder))).map(inTree));
  }

  changes(): Promise<readonly FileChange[]> {
    return this.inTurn(() => this.parts.tracker.changes());
  }

  changedPaths(): Promise<readonly string[]> {
    return this.inTurn(() => this.parts.tracker.paths());
  }

  attach(environment: Environment): Promise<void> {
    return this.inTurn(() => {
      this.parts.tracker.touched();
      return this.parts.attachments.attach(environment);
    });
  }

  dispose(): Promise<void> {
    return this.turns.take(async () => {
      this.disposed = true;
      this.parts.attachments.release();
      this.parts.base.release();
      await removeTree(this.parts.folder);
    });
  }

  private inTurn<Result>(operation: () => Promise<Result>): Promise<Result> {
    return this.turns.take(() => {
      if (this.disposed) throw new PullwrightError("workspace", "The workspace has been disposed of.");
      return operation();
    });
  }

  private async mounts(readable: readonly string[]): Promise<Mount[]> {
    const { tree, base, attachments, extraMounts } = this.parts;
    const present = [...new Set(readable)].filter((path) => existsSync(path));
    return [
      ...present.map((path): Mount => ({ kind: "read", source: path, target: path })),
      tree.mount(WORKSPACE_ROOT),
      { kind: "read", source: base.gitFolder, target: `${WORKSPACE_ROOT}/.git` },
      this.scratch.mount(SCRATCH_ROOT),
      ...(await attachments.mounts()),
      ...extraMounts,
    ];
  }

  /** Some packages write git hooks as they install, and fail if they cannot. No other command sees these. */
  private unusedHooks(): Mount {
    const source = join(this.parts.folder, "hooks");
    for (const folder of [source, join(this.parts.base.gitFolder, "hooks")]) mkdirSync(folder, { recursive: true });
    return { kind: "write", source, target: `${WORKSPACE_ROOT}/.git/hooks` };
  }

  private scriptFor(script: string): { args: string[]; mounts: Mount[] } {
    if (script.includes("\0")) throw new PullwrightError("workspace", "A command cannot hold a NUL character.");
    if (Buffer.byteLength(script) <= MAX_INLINE_SCRIPT_BYTES) return { args: ["-c", "--", script], mounts: [] };
    const source = join(this.parts.folder, "script");
    writeFileSync(source, script);
    return { args: ["/script"], mounts: [{ kind: "read", source, target: "/script" }] };
  }
}
