import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { deflate } from "node:zlib";
import { Recent } from "../domain/recent.js";
import { withoutUserSettings } from "./contexts.js";
import { asLines, createGitFolder, isObjectId, type ObjectFormat } from "./layout.js";
import { ObjectReader } from "./object-reader.js";
import type { GitRunner } from "./runner.js";

const KEPT = "refs/kept";
const MAX_PACKS = 50;
const DIFFS_IN_MEMORY = 6;
/** How often an open mirror's folder is touched, which keeps it from being cleaned away. */
export const HEARTBEAT_MS = 60_000;
/** Longer than any deadline, so nothing this old is still being written. */
const ABANDONED_AFTER_MS = 24 * 3600_000;

/**
 * The harness's bare copy of a repository. It takes no lock: objects and refs are named after their content and
 * appear by a rename, so processes cannot disagree, and a killed one leaves only litter.
 */
export class Mirror {
  /** Without the user's settings. */
  readonly git: GitRunner;
  /** With the user's settings, for reaching a source. */
  readonly transport: GitRunner;
  readonly objects: ObjectReader;
  readonly packPrefix: string;
  /** Lists of changed files, which for two ids never change. */
  readonly diffs = new Recent<Buffer>(DIFFS_IN_MEMORY);
  private heartbeat: NodeJS.Timeout | undefined;

  private constructor(
    readonly folder: string,
    readonly format: ObjectFormat,
    user: GitRunner,
  ) {
    this.transport = user.with({ cwd: folder, variables: { GIT_DIR: folder } });
    this.git = withoutUserSettings(this.transport);
    this.objects = new ObjectReader(this.git);
    this.packPrefix = join(folder, "objects/pack/pack");
  }

  static formatIn(home: string): ObjectFormat | undefined {
    return (["sha1", "sha256"] as const).find((format) => existsSync(join(home, `${format}.git`)));
  }

  static async open(home: string, format: ObjectFormat, user: GitRunner): Promise<Mirror> {
    const mirror = new Mirror(join(home, `${format}.git`), format, user);
    const touch = () => utimes(home, new Date(), new Date()).catch(() => {});
    // First of all, or it might be cleaned away between the look at it and its use.
    await touch();
    await mkdir(join(home, "tmp"), { recursive: true, mode: 0o700 });
    if (!existsSync(join(mirror.folder, "HEAD"))) await mirror.create();
    await mirror.sweep();
    mirror.heartbeat = setInterval(touch, HEARTBEAT_MS).unref();
    return mirror;
  }

  close(): void {
    clearInterval(this.heartbeat);
    this.objects.close();
  }

  /** Git knows this tree without storing it. */
  get emptyTree(): string {
    return createHash(this.format).update("tree 0\0").digest("hex");
  }

  /** Runs `work` in a new folder on the mirror's file system. */
  async withScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
    const folder = this.temporaryPath();
    await mkdir(folder);
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** Whether the commit's whole history is here. */
  keeps(commit: string): boolean {
    return isObjectId(commit) && existsSync(join(this.folder, KEPT, commit));
  }

  keep(commit: string): Promise<void> {
    return this.put(join(KEPT, commit), `${commit}\n`);
  }

  async keptCommits(): Promise<string[]> {
    return (await namesIn(join(this.folder, KEPT))).filter(isObjectId);
  }

  /** Each new base adds a pack, and each pack slows every lookup. Merging the small ones drops no object. */
  async mergePacks(): Promise<void> {
    const packs = (await namesIn(join(this.folder, "objects/pack"))).filter((name) => name.endsWith(".idx"));
    if (packs.length <= MAX_PACKS) return;
    // If another process is merging too, one of the two may fail, and nothing is lost.
    await this.git.attempt(["repack", "--geometric=2", "-d", "-n", "--quiet", "--window=0", "--no-write-bitmap-index"]);
  }

  async setShallow(commits: readonly string[]): Promise<void> {
    if (commits.length > 0) await this.put("shallow", asLines(commits));
    else await rm(join(this.folder, "shallow"), { force: true });
  }

  async write(type: "blob" | "tree" | "commit", content: Uint8Array): Promise<string> {
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = createHash(this.format).update(object).digest("hex");
    const path = join("objects", id.slice(0, 2), id.slice(2));
    if (this.objects.gave(content, id) || existsSync(join(this.folder, path))) return id;
    await this.put(path, await promisify(deflate)(object, { level: 1 }));
    return id;
  }

  private temporaryPath(): string {
    return join(this.folder, "../tmp", randomUUID());
  }

  private async put(path: string, content: string | Uint8Array): Promise<void> {
    const draft = this.temporaryPath();
    await writeFile(draft, content, { flush: true });
    await mkdir(dirname(join(this.folder, path)), { recursive: true });
    await rename(draft, join(this.folder, path));
  }

  private create(): Promise<void> {
    return this.withScratch(async (draft) => {
      const files = { HEAD: "ref: refs/heads/none\n" };
      await createGitFolder(draft, { format: this.format, core: ["bare = true"], files });
      await rename(draft, this.folder).catch((error: unknown) => {
        // Another process may have been first.
        if (!existsSync(join(this.folder, "HEAD"))) throw error;
      });
    });
  }

  private async sweep(): Promise<void> {
    for (const [place, prefix] of [
      ["../tmp", ""],
      ["refs/incoming", ""],
      ["objects/pack", "tmp_"],
    ] as const) {
      for (const name of await namesIn(join(this.folder, place))) {
        if (name.startsWith(prefix)) await removeIfOlder(join(this.folder, place, name), ABANDONED_AFTER_MS);
      }
    }
  }
}

export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

export async function removeIfOlder(path: string, ageMs: number): Promise<void> {
  const status = await stat(path).catch(() => undefined);
  if (status && Date.now() - status.mtimeMs > ageMs) await rm(path, { recursive: true, force: true });
}
