import { lutimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { keyOf } from "../domain/digest.js";
import { PullwrightError } from "../domain/errors.js";
import { childOf, onDisk } from "../domain/git-path.js";
import type { CheckoutContents, CheckoutLayer, CheckoutPlace, Repository } from "../ports/git.js";
import type { Sandbox } from "../ports/sandbox.js";
import { applyChanges } from "./apply-changes.js";
import { Base } from "./base.js";
import { statusOf } from "./disk.js";
import { oneLayer, stacked } from "./layers.js";
import { OverlayVolume } from "./overlay-volume.js";
import { readRecord } from "./record-file.js";
import type { Loan, Shelf } from "./shelf.js";
import { Tracked } from "./tracked.js";

/** Past this, a new whole checkout is worth its price, since every later layer repeats the difference. */
const layerLimit = (fileCount: number): number => Math.min(5000, Math.max(100, fileCount / 10));
/** Enough for the default branch and some release branches. */
const WHOLES_TRIED = 3;
const COMMIT = /^[0-9a-f]{40,64}$/;
const RECORD = "contents.json";

const paths = z.array(z.string());
const wholeSchema = z.object({ fileCount: z.number(), bytes: z.number(), submodules: paths, missing: paths });
const layerSchema = z.object({ submodules: paths, removed: paths });

const record = (folder: string, value: unknown) =>
  writeFileSync(join(folder, RECORD), JSON.stringify(value), { flush: true });

interface Parts {
  readonly shelf: Shelf;
  readonly sandbox: Sandbox;
  readonly repository: Repository;
  /** Whether workspaces on such a checkout are overlays. */
  isOverlaid(contents: CheckoutContents): boolean;
}

/** One repository's checkouts. Each is whole, or a single layer over a whole one, so no stack is deeper than two. */
export class Checkouts {
  private readonly prefix: string;

  constructor(private readonly parts: Parts) {
    this.prefix = `${parts.repository.id}-`;
  }

  async obtain(commit: string): Promise<Base> {
    if (!COMMIT.test(commit)) throw new PullwrightError("workspace", `${commit} is not a commit's full id.`);
    const own = await this.borrowWhole(commit);
    if (own) return own;
    const wholes = this.wholeCommits();
    const laid = wholes.filter((whole) => this.parts.shelf.has(this.layerKey(commit, whole)));
    for (const whole of new Set([...laid, ...wholes.slice(0, WHOLES_TRIED)])) {
      const layered = await this.layered(commit, whole);
      if (layered) return layered;
    }
    return wholeBase(await this.parts.shelf.obtain(this.prefix + commit, (draft) => this.checkOut(commit, draft)));
  }

  /** The newest first. */
  private wholeCommits(): string[] {
    const keys = this.parts.shelf.keys(this.prefix);
    return keys.map((key) => key.slice(this.prefix.length)).filter((name) => COMMIT.test(name));
  }

  private async borrowWhole(commit: string): Promise<Base | undefined> {
    const loan = await this.parts.shelf.borrow(this.prefix + commit);
    return loan && wholeBase(loan);
  }

  /** A whole checkout that is made again has other file times, which the index of an old layer would not match. */
  private layerKey(commit: string, whole: string): string {
    const madeAt = statusOf(join(this.parts.shelf.folderOf(this.prefix + whole), RECORD))?.mtimeMs;
    return `${this.prefix}${commit}-on-${keyOf(whole, madeAt).slice(0, 16)}`;
  }

  private placeOf(commit: string, folder = this.parts.shelf.folderOf(this.prefix + commit)): CheckoutPlace {
    return { commit, files: join(folder, "files"), gitFolder: join(folder, "git") };
  }

  private async checkOut(commit: string, draft: string): Promise<void> {
    const [latest = ""] = this.wholeCommits();
    const nearby = latest ? await this.borrowWhole(latest) : undefined;
    try {
      record(draft, await this.parts.repository.checkOut(this.placeOf(commit, draft), nearby && this.placeOf(latest)));
    } finally {
      nearby?.release();
    }
  }

  private async layered(commit: string, wholeCommit: string): Promise<Base | undefined> {
    const { shelf, repository, isOverlaid } = this.parts;
    const whole = await this.borrowWhole(wholeCommit);
    let loan: Loan | undefined;
    try {
      if (!whole || !isOverlaid(whole.contents) || whole.contents.missing.length > 0) return undefined;
      loan = await shelf.obtainIfBuilt(this.layerKey(commit, wholeCommit), async (draft) => {
        const mostFiles = layerLimit(whole.contents.fileCount);
        const layer = await repository.layerOver(this.placeOf(wholeCommit), commit, mostFiles);
        if (layer) await this.lay(layer, whole, draft);
        return layer !== undefined;
      });
      return loan && layeredBase(whole, loan);
    } finally {
      if (!loan) whole?.release();
    }
  }

  /** A layer is what an overlay records as the changes are made in it. */
  private async lay({ changes, modifiedSeconds, writeGitFolder }: CheckoutLayer, whole: Base, draft: string) {
    const volume = new OverlayVolume(whole.layers, draft, this.parts.sandbox);
    const removed = await applyChanges(volume, whole, changes, join(draft, "draft"));
    for (const { path } of changes.filter((change) => "mode" in change)) {
      lutimesSync(onDisk(childOf(volume.own, path)), modifiedSeconds, modifiedSeconds);
    }
    await writeGitFolder(join(draft, "git"));
    record(draft, { removed, submodules: [...new Tracked(whole, changes).submodules] });
  }
}

function wholeBase({ folder, release }: Loan): Base {
  const contents = readRecord(folder, RECORD, wholeSchema);
  return new Base({ layers: oneLayer(join(folder, "files")), gitFolder: join(folder, "git"), contents, release });
}

function layeredBase(whole: Base, loan: Loan): Base {
  const { removed, submodules } = readRecord(loan.folder, RECORD, layerSchema);
  return new Base({
    layers: stacked(whole.layers, join(loan.folder, "changes"), removed),
    gitFolder: join(loan.folder, "git"),
    // The sizes stay those of the whole checkout, so that the same layout is chosen for both.
    contents: { ...whole.contents, submodules },
    release() {
      loan.release();
      whole.release();
    },
  });
}
