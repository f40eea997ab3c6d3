import { randomUUID } from "node:crypto";
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { errorCode } from "../../domain/errors.js";
import { namesIn } from "../../workspace/disk.js";
import { type Edit, FileSet } from "./file-set.js";
import type { WrittenSegment } from "./jobs.js";
import { type Listing, NO_DOC } from "./listing.js";
import type { OpenFiles } from "./open-files.js";
import { DamagedIndex } from "./sealed-file.js";
import type { Segment } from "./segment.js";
import type { Snapshot } from "./view.js";

/** Part of each checksum, so that what another format wrote reads as damaged and is made again. */
const FORMAT = 2;
const CATALOG = "catalog";
const DATA_FILE = /\.(segment|listing|commit|draft)$/;

export interface StoredSegment extends WrittenSegment {
  readonly name: string;
}

/** All that one repository's index consists of. Replacing it is the one step that changes the index. */
export interface Catalog {
  readonly nextDoc: number;
  /** In order of their documents. */
  readonly segments: readonly StoredSegment[];
  /** By commit. The time of a record's file is when the commit was last used. */
  readonly commits: Readonly<Record<string, { readonly listing: string; readonly record: string }>>;
}

export interface CommitRecord {
  readonly edits: readonly Edit[];
  /** The files whose blobs the repository lacked. */
  readonly missing: readonly { readonly path: string; readonly blob: string }[];
}

export interface StoredCommit extends Snapshot, Pick<CommitRecord, "missing"> {
  /** Under one name, a commit's documents always have the same numbers. */
  readonly record: string;
}

const EMPTY_CATALOG: Catalog = { nextDoc: NO_DOC + 1, segments: [], commits: {} };

export interface Readers {
  readonly segments: OpenFiles<Segment>;
  readonly listings: OpenFiles<Listing>;
}

/** The folder of one repository's index. Anyone may read it; writing takes its lock. */
export class Shelf {
  constructor(
    readonly folder: string,
    private readonly readers: Readers,
  ) {}

  pathOf(name: string): string {
    return join(this.folder, name);
  }

  /** No name is used twice, and a file counts only once the catalog names it. */
  newName(kind: "segment" | "listing" | "commit" | "draft"): string {
    return `${randomUUID()}.${kind}`;
  }

  catalog(): Catalog {
    return statSync(this.pathOf(CATALOG), { throwIfNoEntry: false }) ? this.read(CATALOG) : EMPTY_CATALOG;
  }

  save(catalog: Catalog): Catalog {
    renameSync(this.pathOf(this.write("draft", catalog)), this.pathOf(CATALOG));
    return catalog;
  }

  saveRecord(record: CommitRecord): string {
    return this.write("commit", record);
  }

  segment({ name }: StoredSegment): Segment {
    return this.readers.segments.get(this.pathOf(name));
  }

  listing(name: string): Listing {
    return this.readers.listings.get(this.pathOf(name));
  }

  record(name: string): CommitRecord {
    return this.read(name);
  }

  load({ commits, segments, nextDoc }: Catalog, commit: string): StoredCommit | undefined {
    const names = commits[commit];
    if (!names) return undefined;
    const { edits, missing } = this.record(names.record);
    const files = new FileSet(this.listing(names.listing), edits);
    return {
      files,
      missing,
      nextDoc,
      record: names.record,
      segments: segments.map((segment) => this.segment(segment)),
    };
  }

  /** The most recently used first. */
  commitsByUse({ commits }: Catalog): { readonly commit: string; readonly usedAt: number }[] {
    const usedAt = (record: string) => statSync(this.pathOf(record), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return Object.entries(commits)
      .map(([commit, { record }]) => ({ commit, usedAt: usedAt(record) }))
      .sort((first, second) => second.usedAt - first.usedAt);
  }

  /** Deletes what `catalog` does not name. */
  sweep({ segments, commits }: Catalog): void {
    const kept = new Set([...segments.map(({ name }) => name), ...Object.values(commits).flatMap(Object.values)]);
    for (const name of namesIn(this.folder)) {
      if (DATA_FILE.test(name) && !kept.has(name)) rmSync(this.pathOf(name), { force: true, recursive: true });
    }
  }

  empty(): void {
    rmSync(this.pathOf(CATALOG), { force: true, recursive: true });
    this.sweep(EMPTY_CATALOG);
  }

  private write(kind: "commit" | "draft", value: Catalog | CommitRecord): string {
    const [name, text] = [this.newName(kind), JSON.stringify(value)];
    writeFileSync(this.pathOf(name), `${crc32(text, FORMAT)}\n${text}`, { mode: 0o600 });
    return name;
  }

  private read<Value>(name: string): Value {
    try {
      const [sum, text = ""] = readFileSync(this.pathOf(name), "utf8").split("\n");
      if (sum === String(crc32(text, FORMAT))) return JSON.parse(text);
    } catch (error) {
      if (!["ENOENT", "EISDIR", "EIO"].includes(errorCode(error) ?? "")) throw error;
    }
    throw new DamagedIndex(this.pathOf(name));
  }
}
