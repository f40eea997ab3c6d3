import { setImmediate as breathe } from "node:timers/promises";
import { sql } from "kysely";
import { sha256 } from "../domain/digest.js";
import type { Arrival, DeliveryStore } from "../ports/agenda.js";
import { addJobs } from "./agenda.js";
import { inChunks, inLockOrder } from "./chunks.js";
import { storable } from "./dialect.js";
import type { Database } from "./tables.js";
import { transact } from "./transactions.js";

const FORGOTTEN_AT_ONCE = 1000;

/** PostgreSQL keeps the rows of an index under 2,700 bytes. */
const fitsIndex = (text: string): boolean => Buffer.byteLength(text) <= 2000;

export function createDeliveryStore(database: Database): DeliveryStore {
  return {
    record: (arrivals) =>
      transact(database, async (transaction) => {
        const isNew = await insertDeliveries(transaction, arrivals);
        const fresh = arrivals.filter((_, index) => isNew[index]);
        await addJobs(
          transaction,
          // Polling makes up for a hint that is dropped, whereas refusing it would fail the whole group.
          fresh.flatMap(({ jobs }) => jobs.filter(({ key }) => fitsIndex(key))),
        );
        await insertSightings(transaction, fresh);
        return isNew;
      }),

    sightings: (tracker, ticketId) =>
      database
        .selectFrom("sightings")
        .select(["ticket_id as ticketId", "account_id as accountId", "text_key as textKey", "at"])
        .where("tracker", "=", tracker)
        .where("ticket_id", "=", ticketId)
        .execute(),

    async forgetBefore(time) {
      await database.deleteFrom("sightings").where("at", "<", time).execute();
      // In small steps, since arriving deliveries wait meanwhile.
      for (; ; await breathe()) {
        const old = sql`select source, id from deliveries where at < ${time} limit ${FORGOTTEN_AT_ONCE}`;
        const { numAffectedRows } = await sql`delete from deliveries where (source, id) in (${old})`.execute(database);
        if (!numAffectedRows) return;
      }
    },
  };
}

async function insertDeliveries(database: Database, arrivals: readonly Arrival[]): Promise<boolean[]> {
  const identity = ({ source, id }: Pick<Arrival, "source" | "id">): string => JSON.stringify([source, id]);
  const at = Date.now();
  const inserted = new Set<string>();
  const named = arrivals.map(({ source, id }) => ({ source, id: fitsIndex(id) ? storable(id) : sha256(id), at }));
  for (const chunk of inChunks(inLockOrder(named, identity))) {
    const rows = await database
      .insertInto("deliveries")
      .values(chunk)
      .onConflict((conflict) => conflict.doNothing())
      .returning(["source", "id"])
      .execute();
    for (const row of rows) inserted.add(identity(row));
  }
  // Of two copies in one group, only the first is new.
  return named.map((arrival) => inserted.delete(identity(arrival)));
}

async function insertSightings(database: Database, arrivals: readonly Arrival[]): Promise<void> {
  const rows = arrivals.flatMap(({ source, sightings }) =>
    sightings.map(({ ticketId, accountId, textKey, at }) => ({
      tracker: source,
      ticket_id: ticketId,
      account_id: accountId,
      text_key: textKey,
      at,
    })),
  );
  for (const chunk of inChunks(rows)) await database.insertInto("sightings").values(chunk).execute();
}
