import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { SandboxSettings } from "../config/sandbox-settings.js";
import { childOf } from "../domain/git-path.js";
import type { Slots } from "../domain/slots.js";
import type { CheckoutContents } from "../ports/git.js";
import type { Mount, Sandbox } from "../ports/sandbox.js";
import { applyChanges } from "./apply-changes.js";
import { Attachments, isSmall } from "./attachments.js";
import { ChangeTracker } from "./change-tracker.js";
import { Checkouts } from "./checkouts.js";
import { copyTree, removeTree } from "./disk.js";
import { FileStates } from "./file-states.js";
import { oneLayer } from "./layers.js";
import { OverlayVolume } from "./overlay-volume.js";
import { ownedName } from "./owner.js";
import { SandboxedWorkspace } from "./sandboxed-workspace.js";
import type { Shelf } from "./shelf.js";
import { Tracked } from "./tracked.js";
import { plainVolume, type Volume } from "./volume.js";
import type { WorkspaceSpec } from "./workspace.js";

/** Up to here a copy is quick to make and to compare, and unlike an overlay it can rename its folders. */
const COPY_UP_TO = { files: 2000, bytes: 100 * 2 ** 20 };

export interface Site {
  /** Holds the workspaces, and whatever else is one process's own. */
  readonly live: string;
  readonly checkouts: Shelf;
  readonly environments: Shelf;
  readonly sandbox: Sandbox;
  readonly settings: SandboxSettings;
  readonly scans: Slots;
}

export async function openWorkspace(site: Site, spec: WorkspaceSpec, extraMounts: readonly Mount[] = []) {
  const { sandbox, settings, environments } = site;
  const { overlays } = await sandbox.probe();
  const isOverlaid = (contents: CheckoutContents) => overlays && prefersOverlay(settings, contents);
  const checkouts = new Checkouts({ shelf: site.checkouts, sandbox, repository: spec.repository, isOverlaid });
  const base = await checkouts.obtain(spec.baseCommit);
  const folder = join(site.live, ownedName());
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const states = new FileStates();
    const tree = isOverlaid(base.contents)
      ? new OverlayVolume(base.layers, join(folder, "tree"), sandbox)
      : await copyOf(base.wholeFolder, join(folder, "tree"), (path, onHost) => states.recordCopy(path, onHost));
    await applyChanges(tree, base, spec.changes, join(folder, "draft"));

    const privateView = async (source: string) => {
      const place = join(folder, randomUUID());
      return overlays && !isSmall(source) ? new OverlayVolume(oneLayer(source), place, sandbox) : copyOf(source, place);
    };
    const tracked = new Tracked(base, spec.changes);
    const attachments = new Attachments({ environments, tree, tracked, overlays, privateView });
    const isKept = (path: string, name: string) => attachments.isKept(path, name);
    const tracker = new ChangeTracker({ tree, base, tracked, states, isKept });
    const workspace = new SandboxedWorkspace({
      folder,
      base,
      tree,
      tracker,
      attachments,
      extraMounts,
      sandbox,
      settings,
      scans: site.scans,
    });
    return { workspace, tree, tracked };
  } catch (error) {
    base.release();
    await removeTree(folder);
    throw error;
  }
}

function prefersOverlay({ workspace }: SandboxSettings, contents: CheckoutContents): boolean {
  if (workspace !== "auto") return workspace === "overlay";
  return contents.fileCount > COPY_UP_TO.files || contents.bytes > COPY_UP_TO.bytes;
}

async function copyOf(
  source: string,
  target: string,
  onFile?: (path: string, onHost: string) => void,
): Promise<Volume> {
  await copyTree(source, target, (path) => onFile?.(path, childOf(target, path)));
  return plainVolume(target);
}
