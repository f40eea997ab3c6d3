import { keyOf } from "../domain/digest.js";
import { WAITING_PHASES } from "../domain/phase.js";
import type { RunRequest } from "../domain/run.js";
import { factsAfter, factsOfNewRun, phaseIn, type RunFacts } from "../domain/run-facts.js";
import { head } from "../domain/text.js";
import type { Ticket } from "../domain/ticket.js";
import type { NewRun } from "../ports/store.js";
import { readEntries } from "./journal-entries.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

/** The text is in an index, whose rows PostgreSQL keeps under 2,700 bytes. */
const LONGEST_SEARCHED = 800;

/** One spelling for what people take for the same. SQLite's own `lower` knows only ASCII. */
export const searchable = (text: string): string => text.normalize("NFKC").toLowerCase().replaceAll("\0", "");

const columnsOf = (facts: RunFacts) => ({
  phase: phaseIn(facts),
  cause: facts.handedBack ?? facts.blockedBy ?? null,
  changed_at: facts.at,
  facts: JSON.stringify(facts),
});

/** A run from an earlier release gets its row first. */
export async function readFacts(database: Database, runId: string): Promise<RunFacts> {
  const row = await database.selectFrom("run_facts").select("facts").where("run_id", "=", runId).executeTakeFirst();
  return row ? (parseStored(row.facts) as RunFacts) : deriveFacts(database, runId);
}

export async function writeFacts(database: Database, runId: string, facts: RunFacts): Promise<void> {
  await database.updateTable("run_facts").set(columnsOf(facts)).where("run_id", "=", runId).execute();
}

/** Nobody need answer a run whose ticket has a new one. If someone does, its next entry gives it its own phase back. */
export async function supersedeEarlier(database: Database, { kind, ticket, request }: NewRun): Promise<void> {
  const { repo, tracked, dryRun } = request;
  if (kind !== "fix" || dryRun) return;
  const sameTicket = tracked ? { tracker: tracked.tracker, ticket_id: tracked.id } : { task_id: keyOf(ticket) };
  const runs = database
    .selectFrom("runs")
    .select("id")
    .where((where) => where.and({ kind, repo, ...sameTicket }));
  await database
    .updateTable("run_facts")
    .set({ phase: "superseded" })
    .where("run_id", "in", runs)
    .where("phase", "in", WAITING_PHASES)
    .where("dry_run", "=", 0)
    .execute();
}

/** Writes the row of a run that has none, from its whole journal. */
export async function deriveFacts(database: Database, runId: string): Promise<RunFacts> {
  const run = await database
    .selectFrom("runs")
    .innerJoin("tasks", "tasks.id", "runs.task_id")
    .select(["kind", "request", "created_at", "ticket"])
    .where("runs.id", "=", runId)
    .executeTakeFirstOrThrow();
  const request = parseStored(run.request) as RunRequest;
  const { title, body, reference = "" } = parseStored(run.ticket) as Ticket;
  const { repo, tracked, requestedBy } = request;
  const ticket = keyOf(repo, tracked ? [tracked.tracker, tracked.id] : [title, body]).slice(0, 16);
  const created = factsOfNewRun({ kind: run.kind, request, createdAt: run.created_at }, ticket);
  const facts = (await readEntries(database, runId)).reduce(factsAfter, created);
  const search = head(searchable([runId, requestedBy, reference, repo, title].join(" ")), LONGEST_SEARCHED);
  const fixed = { run_id: runId, kind: run.kind, repo, created_at: facts.createdAt, search };
  await database
    .insertInto("run_facts")
    .values({ ...fixed, dry_run: request.dryRun ? 1 : 0, ...columnsOf(facts) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return facts;
}
