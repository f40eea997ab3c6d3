import { basename } from "node:path";
import { errorCode, PullwrightError } from "../domain/errors.js";
import { CHECK_RIGHTS, MAKE_ROOM } from "../domain/machine-faults.js";

/** Gives a fault of the file, its disk or SQLite's binding a cause and a cure. Any other error comes back as it is. */
export function explainSqlite(file: string, error: unknown): unknown {
  const code = errorCode(error) ?? "";
  const fault = (what: string, cure: string) =>
    new PullwrightError("store", `The database ${file} ${what} (${(error as Error).message}).`, cure, { cause: error });
  if (code === "ERR_DLOPEN_FAILED") {
    const message = `SQLite's binding was built for another Node.js or system than this one, ${process.version}.`;
    const cure = "Install Pullwright again with this Node.js, or run scripts/setup in a clone. Your runs are kept.";
    return new PullwrightError("config", message, cure, { cause: error });
  }
  if (/^SQLITE_(FULL|IOERR_SHMSIZE)/.test(code)) return fault("has no room on its disk", MAKE_ROOM);
  if (/^SQLITE_IOERR/.test(code)) return fault("cannot be read or written", "Check its disk, and any quota on it.");
  if (/^SQLITE_(READONLY|CANTOPEN|PERM)/.test(code)) {
    return fault("cannot be written", `${CHECK_RIGHTS} Its -wal and -shm files need the same rights.`);
  }
  if (!/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return error;
  const cure = `Stop what uses it, and move ${basename(file)}* to another folder. Then use \`pullwright state restore BACKUP\`, or go on with no runs.`;
  return fault("is damaged", cure);
}
