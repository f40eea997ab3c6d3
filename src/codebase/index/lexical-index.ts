import { utimesSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { errorCode, PullwrightError } from "../../domain/errors.js";
import { Recent } from "../../domain/recent.js";
import { namesIn, statusOf } from "../../workspace/disk.js";
import type { CodebaseSpec } from "../codebase.js";
import { ScoringMemo } from "./bm25.js";
import type { LexicalView } from "./lexical-view.js";
import { Listing } from "./listing.js";
import { OpenFiles } from "./open-files.js";
import { DamagedIndex } from "./sealed-file.js";
import { Segment } from "./segment.js";
import { type Readers, Shelf, type StoredCommit } from "./shelf.js";
import { viewOf } from "./view.js";

const FIRST_POLL_MS = 10;
const LONGEST_POLL_MS = 400;
const REMEMBERED_COMMITS = 3;

type Spec = Omit<CodebaseSpec, "symbols">;
/** Lets whatever else is kept by blob drop the same blobs. */
type Retain = (repositoryId: string, isNeeded: (blob: string) => boolean) => Promise<void>;

/** The words of every repository, in one folder for each. */
export class LexicalIndex {
  private readonly readers: Readers = {
    segments: new OpenFiles((file) => new Segment(file)),
    listings: new OpenFiles((file) => new Listing(file)),
  };
  private readonly memos = new Recent<ScoringMemo>(REMEMBERED_COMMITS);
  private readonly closing = new AbortController();
  private readonly writing = new Set<Promise<unknown>>();

  constructor(
    private readonly folder: string,
    private readonly retain: Retain,
  ) {}

  async open({ repository, commit, onProgress, signal: given }: Spec): Promise<LexicalView> {
    const shelf = new Shelf(join(this.folder, repository.id), this.readers);
    const signal = given ? AbortSignal.any([given, this.closing.signal]) : this.closing.signal;
    for (let pause = FIRST_POLL_MS; ; pause = Math.min(LONGEST_POLL_MS, 1.5 * pause)) {
      signal.throwIfAborted();
      let stored = use(shelf, commit);
      if (!stored || (await hasGained(repository, stored))) {
        const { update } = await import("./writer.js");
        await mkdir(shelf.folder, { recursive: true, mode: 0o700 });
        const report = (done: number, total: number) => onProgress?.({ phase: "words", done, total });
        const spec = { shelf, repository, signal, onProgress: report };
        stored = await this.track(update(spec, commit, (needed) => this.retain(repository.id, needed)));
      }
      if (stored) {
        const memo = await this.memos.obtain(stored.record, async () => new ScoringMemo());
        return viewOf({ ...stored, memo }, { repository, commit });
      }
      // Another run or process is writing, most likely this very commit.
      await setTimeout(pause);
    }
  }

  /** Gives the number of commits forgotten. An index that is being written is left for the next time. */
  async clean(unusedForMs: number): Promise<number> {
    const { forget } = await import("./writer.js");
    let removed = 0;
    for (const name of namesIn(this.folder)) {
      const shelf = new Shelf(join(this.folder, name), this.readers);
      if (!statusOf(shelf.folder)?.isDirectory()) continue;
      const forgetting = forget(shelf, Date.now() - unusedForMs, this.closing.signal, (needed) =>
        this.retain(name, needed),
      );
      removed += (await this.track(forgetting)) ?? 0;
    }
    return removed;
  }

  async close(): Promise<void> {
    this.closing.abort(new PullwrightError("store", "The index was closed."));
    await Promise.allSettled(this.writing);
    this.readers.segments.close();
    this.readers.listings.close();
  }

  private track<Result>(work: Promise<Result>): Promise<Result> {
    this.writing.add(work);
    return work.finally(() => this.writing.delete(work));
  }
}

/** Takes no lock, so a file that seems lost may only have been replaced. Whoever holds the lock decides. */
function use(shelf: Shelf, commit: string): StoredCommit | undefined {
  try {
    const catalog = shelf.catalog();
    const names = catalog.commits[commit];
    if (names) utimesSync(shelf.pathOf(names.record), new Date(), new Date());
    return shelf.load(catalog, commit);
  } catch (error) {
    if (error instanceof DamagedIndex || errorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Whether a partial clone now has a blob that it lacked. */
async function hasGained(repository: Spec["repository"], { missing }: StoredCommit): Promise<boolean> {
  const blobs = missing.map(({ blob }) => blob);
  for await (const _ of repository.readBlobs(blobs, 0)) return true;
  return false;
}
