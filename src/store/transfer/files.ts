import { existsSync } from "node:fs";
import { mkdtemp, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { errorCode, explain, PullwrightError } from "../../domain/errors.js";
import { explainSqlite } from "../sqlite-faults.js";

/** Gives `use` the path of a file that is not there yet, where only its owner can reach it. */
export async function withScratchFile<Result>(folder: string, use: (file: string) => Promise<Result>): Promise<Result> {
  const scratch = await mkdtemp(join(folder, ".pullwright-partial-")).catch((error: unknown) => {
    const cure = "Name a folder that exists and is writable.";
    throw new PullwrightError("usage", `The folder ${folder} cannot be written (${errorCode(error)}).`, cure);
  });
  try {
    return await use(join(scratch, "pullwright.db"));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** The file appears only once it is whole and on disk. It holds source code, so only its owner may read it. */
export function writeWhole<Result>(file: string, write: (partial: string) => Promise<Result>): Promise<Result> {
  if (existsSync(file)) throw new PullwrightError("usage", `${file} exists already.`, "Name a new file.");
  return withScratchFile(dirname(file), async (partial) => {
    const result = await write(partial);
    const handle = await open(partial, "r+");
    await handle.chmod(0o600);
    await handle.sync().finally(() => handle.close());
    await rename(partial, file);
    return result;
  });
}

/** Copies a database as it is at one moment. It changes nothing in it, and holds up no writer. */
export function snapshotSqlite(file: string, copy: string, { isLive = false } = {}): void {
  let connection: Sqlite.Database | undefined;
  try {
    if (!existsSync(file)) throw new Error("there is no such file");
    connection = new Sqlite(file, { readonly: true });
    connection.prepare("select 1 from migrations, runs, journal limit 1").get();
    connection.prepare("vacuum into ?").run(copy);
  } catch (error) {
    if (errorCode(error) === "SQLITE_FULL") throw explainSqlite(copy, error);
    if (isLive || errorCode(error) === "ERR_DLOPEN_FAILED") throw explainSqlite(file, error);
    const message = `${file} cannot be read as Pullwright's database: ${explain(error)}.`;
    throw new PullwrightError("usage", message, "Name a whole file that `pullwright state backup` wrote.");
  } finally {
    connection?.close();
  }
}
