import { mkdirSync, type Stats, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SandboxLimits } from "../config/sandbox-settings.js";
import { PullwrightError } from "../domain/errors.js";
import { childOf, onDisk, parentOf, pathToBytes } from "../domain/git-path.js";
import type { Mount, Sandbox } from "../ports/sandbox.js";
import { namesIn, removeTree, statusOf } from "./disk.js";
import { type Entry, isWhiteout, type Layers } from "./layers.js";
import { OverlayMarks } from "./overlay-marks.js";
import { SYSTEM_PATH } from "./variables.js";
import { ownEntry, type Standing, type Volume } from "./volume.js";

/** The operator's limits are for a repository's commands, and may be too tight for these. */
const CHORE_LIMITS: SandboxLimits = {
  timeoutSeconds: 600,
  cpuSeconds: 600,
  memoryMb: 1024,
  processes: 64,
  diskMb: 1024,
  outputKb: 4096,
};

const REPORT_PRESENCE = `while IFS= read -r -d '' path; do [[ -e $path || -L $path ]] && printf 1 || printf 0; done`;

/** A folder that was removed and made again can have the same inode, but not the same birth. */
const identityOf = (status: Stats): string => `${status.ino}:${status.birthtimeMs || status.ctimeMs}`;

/**
 * Writes kept apart from read-only lower layers.
 * The host cannot make a whiteout, nor always tell whether a folder is opaque, so it asks a sandbox.
 */
export class OverlayVolume implements Volume {
  readonly own: string;
  /** For folders that both layers have: whether the lower one shows through. */
  private readonly verdicts = new Map<string, { readonly identity: string; readonly merged: boolean }>();
  private readonly marks = new OverlayMarks();

  constructor(
    private readonly lower: Layers,
    private readonly folder: string,
    private readonly sandbox: Sandbox,
  ) {
    this.own = join(folder, "changes");
    for (const part of [this.own, join(folder, "work")]) mkdirSync(part, { recursive: true });
  }

  mount(target: string): Mount {
    const upper = { changes: this.own, work: join(this.folder, "work") };
    return { kind: "overlay", layers: this.lower.folders, upper, target };
  }

  async beneath(folder: string): Promise<Layers | undefined> {
    if (folder === "") return this.lower;
    if (!(await this.beneath(parentOf(folder))) || !this.isLowerFolder(folder)) return undefined;
    const own = ownEntry(this, folder);
    return own && (await this.standingOf(folder, own)) === "hiding" ? undefined : this.lower;
  }

  async standingOf(folder: string, { onHost, status }: Entry): Promise<Standing> {
    const marked = this.marks.standingOf(onHost);
    if (marked) return marked;
    if (!this.isLowerFolder(folder)) return "open";
    if (this.isMerged(folder, status) === undefined && this.witnessIn(folder) !== undefined) await this.judgeFolders();
    return this.isMerged(folder, status) === false ? "hiding" : "open";
  }

  async ownFolder(path: string): Promise<void> {
    const own = ownEntry(this, path);
    if (own?.status.isDirectory()) return;
    const onHost = childOf(this.own, path);
    const hasLower = (await this.beneath(parentOf(path))) !== undefined;
    const lower = hasLower ? this.lower.entry(path)?.status : undefined;
    if (own && lower?.isDirectory()) {
      await this.chore("xargs -0 mkdir --", [path]);
      return;
    }
    if (own && isWhiteout(own.status)) unlinkSync(onDisk(onHost));
    mkdirSync(onDisk(onHost));
    const made = statusOf(onHost);
    if (made && hasLower) this.verdicts.set(path, { identity: identityOf(made), merged: true });
  }

  async remove(paths: readonly string[]): Promise<void> {
    const shared = new Set(paths.filter((path) => this.lower.entry(path)));
    if (shared.size > 0) await this.chore("xargs -0 rm -rf --", [...shared]);
    for (const path of paths) if (!shared.has(path)) await removeTree(childOf(this.own, path));
  }

  private isMerged(folder: string, own: Stats): boolean | undefined {
    const verdict = this.verdicts.get(folder);
    return verdict?.identity === identityOf(own) ? verdict.merged : undefined;
  }

  private isLowerFolder(folder: string): boolean {
    return this.lower.entry(folder)?.status.isDirectory() ?? false;
  }

  /** A lower entry that is visible exactly if the folder is not opaque. Without one, it makes no difference. */
  private witnessIn(folder: string): string | undefined {
    const own = new Set(namesIn(childOf(this.own, folder)));
    const name = this.lower.names(folder).find((name) => !own.has(name));
    return name && childOf(folder, name);
  }

  /** Settles every open case with one command. */
  private async judgeFolders(): Promise<void> {
    const cases: { folder: string; identity: string; witness: string }[] = [];
    const pending = namesIn(this.own);
    for (let folder = pending.pop(); folder !== undefined; folder = pending.pop()) {
      const own = ownEntry(this, folder);
      if (!own?.status.isDirectory() || !this.isLowerFolder(folder)) continue;
      for (const name of namesIn(own.onHost)) pending.push(childOf(folder, name));
      const witness = this.isMerged(folder, own.status) === undefined && this.witnessIn(folder);
      if (witness) cases.push({ folder, identity: identityOf(own.status), witness });
    }
    const answers = await this.chore(
      REPORT_PRESENCE,
      cases.map(({ witness }) => witness),
    );
    if (answers.length !== cases.length) throw choreFailure(answers);
    for (const [index, { folder, identity }] of cases.entries()) {
      this.verdicts.set(folder, { identity, merged: answers[index] === "1" });
    }
  }

  /** Runs `script` in the merged folder, with `paths` on its input. */
  private async chore(script: string, paths: readonly string[]): Promise<string> {
    const list = join(this.folder, "paths");
    writeFileSync(list, Buffer.concat(paths.map((path) => pathToBytes(`${path}\0`))));
    const { exitCode, output } = await this.sandbox.run({
      argv: ["bash", "--norc", "-c", `${script} < /paths`],
      cwd: "/volume",
      variables: { PATH: SYSTEM_PATH.join(":") },
      mounts: [this.mount("/volume"), { kind: "read", source: list, target: "/paths" }],
      limits: CHORE_LIMITS,
    });
    if (exitCode !== 0) throw choreFailure(output);
    return output;
  }
}

const choreFailure = (output: string) =>
  new PullwrightError("workspace", `The overlay could not be used: ${output}`, "Set sandbox.workspace to copy.");
