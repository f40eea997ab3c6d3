import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { errorCode } from "../../domain/errors.js";

/** Raise it whenever a grammar, a query or the packing changes. */
const FILE = "symbols-1.db";
const BUSY_TIMEOUT_MS = 2000;
const DAMAGED = /^SQLITE_(?:CORRUPT|NOTADB|ERROR)/;

export interface FactKey {
  readonly blob: string;
  readonly language: string;
}

export interface PackedFacts extends FactKey {
  readonly packed: Uint8Array;
}

function connect(path: string) {
  const database = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    database.exec(`
      pragma auto_vacuum = incremental;
      pragma journal_mode = wal;
      pragma synchronous = normal;
      create table if not exists facts (blob blob not null, language text not null, packed blob not null, unique (blob, language));
      create table if not exists complete (id integer primary key, revision text not null)`);
    const where = "from facts where blob = unhex(?) and language = ?";
    return {
      database,
      inode: statSync(path, { throwIfNoEntry: false })?.ino,
      get: database.prepare<[string, string], Buffer>(`select packed ${where}`).pluck(),
      has: database.prepare<[string, string], 1>(`select 1 ${where}`).pluck(),
      put: database.prepare("insert or replace into facts values (unhex(?), ?, ?)"),
    };
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Packed facts on disk, for all processes. Whatever it fails to give or take is simply parsed again. */
export class FactCache {
  #connection: ReturnType<typeof connect> | undefined;

  constructor(private readonly folder: string) {}

  get({ blob, language }: FactKey): Buffer | undefined {
    return this.#use(({ get }) => get.get(blob, language));
  }

  has({ blob, language }: FactKey): boolean {
    return this.#use(({ has }) => has.get(blob, language)) === 1;
  }

  put(rows: readonly PackedFacts[]): void {
    this.#use(({ database, put }) =>
      database
        .transaction(() => {
          for (const { blob, language, packed } of rows) put.run(blob, language, packed);
        })
        .immediate(),
    );
  }

  /** The last commit of which every file was stored. */
  completeCommit(): string | undefined {
    return this.#use(({ database }) => database.prepare<[], string>("select revision from complete").pluck().get());
  }

  markComplete(commit: string): void {
    this.#use(({ database }) => database.prepare("insert or replace into complete values (1, ?)").run(commit));
  }

  /** Drops the facts of all other blobs, and the files of other releases. */
  retain(isNeeded: (blob: string) => boolean): void {
    this.#use(({ database }) => {
      database.function("is_needed", (blob) => Number(isNeeded(String(blob))));
      database.exec("delete from complete; delete from facts where not is_needed(lower(hex(blob)))");
      database.exec("pragma incremental_vacuum; pragma wal_checkpoint(truncate)");
      for (const name of readdirSync(this.folder)) {
        if (/^symbols-\d+\.db/.test(name) && !name.startsWith(FILE)) rmSync(join(this.folder, name), { force: true });
      }
    });
  }

  close(): void {
    this.#connection?.database.close();
    this.#connection = undefined;
  }

  #use<Result>(use: (connection: ReturnType<typeof connect>) => Result): Result | undefined {
    const path = join(this.folder, FILE);
    try {
      if (!this.#connection) mkdirSync(this.folder, { recursive: true });
      this.#connection ??= connect(path);
      return use(this.#connection);
    } catch (error) {
      const code = errorCode(error) ?? "";
      if (!code.startsWith("SQLITE_")) throw error;
      if (DAMAGED.test(code)) this.#discard(path);
      return undefined;
    }
  }

  #discard(path: string): void {
    const inode = this.#connection?.inode;
    // Another process may have replaced the damaged file already.
    const isReplaced = inode !== undefined && inode !== statSync(path, { throwIfNoEntry: false })?.ino;
    this.close();
    if (!isReplaced) for (const suffix of ["-wal", "-shm", ""]) rmSync(path + suffix, { force: true });
  }
}
