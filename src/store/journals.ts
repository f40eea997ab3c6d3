import { type ChainHead, linkHash, NOBODY_ASKED } from "../domain/audit.js";
import type { JournalEntry, JournalEvent } from "../domain/journal.js";
import type { RunProgress } from "../domain/run.js";
import { factsAfter, type RunFacts } from "../domain/run-facts.js";
import type { JournalStore, Lease } from "../ports/store.js";
import { addJobsOfRun } from "./agenda.js";
import { addAuditNote } from "./audit-notes.js";
import { inChunks } from "./chunks.js";
import { locking } from "./dialect.js";
import { readFacts, writeFacts } from "./fact-rows.js";
import { readEntries } from "./journal-entries.js";
import { leaseLost } from "./leases.js";
import { updateRecords } from "./records.js";
import { addSpend } from "./spend.js";
import type { Database } from "./tables.js";
import { transact } from "./transactions.js";

/** The events that change what people are told of a run. */
const NEWS: ReadonlySet<JournalEvent["type"]> = new Set([
  "stage_entered",
  "approval_requested",
  "pull_request_published",
  "run_deferred",
  "run_following",
  "outcome_recorded",
  "run_ended",
]);

/** Where a journal ends, and what follows from it. */
interface Tip extends ChainHead {
  readonly facts: RunFacts;
}

interface Appending {
  readonly lease: Lease;
  readonly entries: readonly JournalEntry[];
  readonly progress: RunProgress;
}

export function createJournalStore(database: Database): JournalStore {
  // Only a lease's holder appends, so it need not read back what it wrote last.
  const tips = new WeakMap<Lease, Tip>();
  return {
    read: (runId, afterSeq) => readEntries(database, runId, afterSeq),

    async append(lease, entries, progress) {
      const appending = { lease, entries, progress };
      let known = tips.get(lease);
      const write = async (transaction: Database): Promise<Tip> => {
        known ??= await readTip(transaction, lease);
        const written = await appendAt(transaction, known, appending);
        if (written) return written;
        const stored = await readTip(transaction, lease);
        // An earlier try was committed, though its answer was lost.
        if (stored.hash === linksAfter(known, entries).at(-1)?.hash) return stored;
        return (await appendAt(transaction, stored, appending)) ?? leaseLost(lease);
      };
      tips.set(lease, await transact(database, write, { isRepeatable: true }));
    },
  };
}

async function readTip(transaction: Database, lease: Lease): Promise<Tip> {
  const run = transaction
    .selectFrom("runs")
    .select(["journal_seq as seq", "journal_hash as hash"])
    .where("id", "=", lease.runId)
    .where("lease_epoch", "=", lease.epoch);
  const head = (await locking(transaction, run).executeTakeFirst()) ?? leaseLost(lease);
  return { ...head, facts: await readFacts(transaction, lease.runId) };
}

function linksAfter({ hash }: ChainHead, entries: readonly JournalEntry[]) {
  let previous = hash;
  return entries.map(({ seq, at, ...event }) => {
    const text = JSON.stringify(event);
    previous = linkHash(previous, { seq, at, text });
    return { seq, at, type: event.type, event: text, hash: previous };
  });
}

/** Undefined, with nothing written, if the lease is void or the journal no longer ends at `tip`. */
async function appendAt(transaction: Database, tip: Tip, appending: Appending): Promise<Tip | undefined> {
  const { lease, entries, progress } = appending;
  const links = linksAfter(tip, entries);
  const { seq, hash } = links.at(-1) ?? tip;
  const { numUpdatedRows } = await transaction
    .updateTable("runs")
    .set({
      status: progress.status,
      stage: progress.stage,
      final_status: progress.finalStatus ?? null,
      reason: progress.reason ?? null,
      cost_usd: progress.costUsd,
      updated_at: Date.now(),
      journal_seq: seq,
      journal_hash: hash,
    })
    .where((where) => where.and({ id: lease.runId, lease_epoch: lease.epoch, journal_hash: tip.hash }))
    .executeTakeFirstOrThrow();
  if (numUpdatedRows === 0n) return undefined;
  for (const chunk of inChunks(links.map((link) => ({ run_id: lease.runId, ...link })))) {
    await transaction.insertInto("journal").values(chunk).execute();
  }
  const facts = entries.reduce(factsAfter, tip.facts);
  await writeFacts(transaction, lease.runId, facts);
  for (const entry of entries) await updateRecords(transaction, lease.runId, entry);
  await updateShared(transaction, appending, { seq, hash });
  return { seq, hash, facts };
}

/** Other runs wait for these rows until the commit, so they come last. */
async function updateShared(transaction: Database, { lease, entries, progress }: Appending, detail: ChainHead) {
  const { runId } = lease;
  if (entries.some(({ type }) => NEWS.has(type))) await addJobsOfRun(transaction, runId, ["status", "notify"]);
  for (const entry of entries) {
    if (entry.type === "model_charged") await addSpend(transaction, entry.at, entry.charge.costUsd);
  }
  if (progress.status === "active") return;
  await addAuditNote(transaction, { ...NOBODY_ASKED, runId, action: "run.sealed", target: runId, detail });
}
