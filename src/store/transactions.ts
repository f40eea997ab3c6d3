import type { Kysely } from "kysely";
import { errorCode, PullwrightError } from "../domain/errors.js";
import { isPostgres } from "./dialect.js";

const MOST_TRIES = 4;
const DEADLOCK = "40P01";

/** The server went away during a statement. If that was a commit, or stood alone, it may have taken effect. */
export class ConnectionLost extends PullwrightError {
  constructor(where: string, cause: unknown) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    const cure = "Recorded work is kept. Once the database is back, repeat the command; the service does so itself.";
    super("store_unavailable", `The connection to PostgreSQL at ${where} was lost: ${reason}.`, cure, { cause });
  }
}

/**
 * Runs `work` in a transaction, and again if PostgreSQL undid it: for a deadlock, or as the connection was lost.
 * So `work` may touch nothing but the database. To keep clear of deadlocks, write in this order: the run's row, its
 * other tables, jobs, the day's spend, the audit log.
 */
export async function transact<Tables, Result>(
  database: Kysely<Tables>,
  work: (transaction: Kysely<Tables>) => Promise<Result>,
  /** Whether `work` does no harm when it has been done already, as it may have been if the commit got no answer. */
  { isRepeatable = false } = {},
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    let isCommitting = false;
    try {
      return await database.transaction().execute(async (transaction) => {
        const result = await work(transaction);
        isCommitting = true;
        return result;
      });
    } catch (error) {
      const mayRepeat = error instanceof ConnectionLost ? isRepeatable || !isCommitting : errorCode(error) === DEADLOCK;
      if (!mayRepeat || tries === MOST_TRIES) throw error;
    }
  }
}

/** Every statement of `read` sees the database as it was at the first. */
export function inSnapshot<Tables, Result>(
  database: Kysely<Tables>,
  read: (transaction: Kysely<Tables>) => Promise<Result>,
): Promise<Result> {
  if (database.isTransaction) return read(database);
  const transaction = database.transaction();
  return (isPostgres(database) ? transaction.setIsolationLevel("repeatable read") : transaction).execute(read);
}
