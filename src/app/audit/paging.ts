import type { Link } from "../../domain/audit.js";
import type { AuditLog } from "../../ports/audit.js";

const PAGE = 1000;

/** The log's notes up to and including `lastSeq`. */
export async function* notesOf(log: AuditLog, lastSeq: number, afterSeq = 0): AsyncGenerator<Link> {
  for (let after = afterSeq; after < lastSeq; ) {
    const page = await log.read(after, PAGE);
    yield* page.filter(({ seq }) => seq <= lastSeq);
    after = page.at(-1)?.seq ?? lastSeq;
  }
}

export async function* runIdsOf(log: AuditLog, changedSince?: number): AsyncGenerator<string> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const page: readonly string[] = await log.runIds(after, PAGE, changedSince);
    yield* page;
    after = page.at(-1);
  }
}
