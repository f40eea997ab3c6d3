import { type ExpressionBuilder, type SqlBool, sql } from "kysely";
import { DAY_MS } from "../domain/durations.js";
import { type PostedFinding, type Remark, wasUseful } from "../domain/posted-finding.js";
import type { FindingFilter, ReviewMemory } from "../ports/review-memory.js";
import { inChunks, inLockOrder } from "./chunks.js";
import { addRemarks, placeOf } from "./remarks.js";
import { addSpend } from "./spend.js";
import { parseStored } from "./stored-json.js";
import type { Database, Tables } from "./tables.js";
import { transact } from "./transactions.js";

const matching =
  ({ forge, repo, number, runId, fingerprint, fate, idPrefix }: Partial<FindingFilter>) =>
  (where: ExpressionBuilder<Tables, "findings">) =>
    where.and([
      where.and({ ...(forge && placeOf(forge)), repo, number, run_id: runId, fingerprint, fate }),
      ...(idPrefix ? [sql<SqlBool>`substr(id, 1, ${idPrefix.length}) = ${idPrefix}`] : []),
    ]);

export function createReviewMemory(database: Database): ReviewMemory {
  return {
    async save(findings) {
      if (findings.length === 0) return;
      await transact(database, async (transaction) => {
        for (const row of inLockOrder(findings, ({ id }) => id).map(rowOf)) {
          await transaction
            .insertInto("findings")
            .values(row)
            .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
            .execute();
        }
      });
    },

    async findings(filter) {
      const rows = await database
        .selectFrom("findings")
        .select("posted")
        .where(matching(filter))
        .orderBy("at", "desc")
        .orderBy("id")
        .limit(filter.limit)
        .execute();
      return rows.map(({ posted }) => parseStored(posted) as PostedFinding);
    },

    async tallies(scope, since) {
      const day = sql<number>`at - at % ${sql.lit(DAY_MS)}`;
      const rows = await database
        .selectFrom("findings")
        .select(({ fn }) => ["repo", "category", day.as("day"), fn.sum("useful").as("sum"), fn.countAll().as("count")])
        .where(matching(scope))
        .where("useful", "is not", null)
        .where("at", ">=", since)
        .groupBy(["repo", "category", day])
        .orderBy(day)
        .execute();
      return rows.map(({ day, sum, count, ...of }) => ({
        ...of,
        day: Number(day),
        useful: Number(sum),
        rated: Number(count),
      }));
    },

    addRemarks: (remarks) => transact(database, (transaction) => addRemarks(transaction, remarks)),

    async remarks(forge, limit) {
      const rows = await database
        .selectFrom("remarks")
        .select("remark")
        .where((where) => where.and({ ...placeOf(forge), spent: 0 }))
        .orderBy("at", "desc")
        .orderBy("id")
        .limit(limit)
        .execute();
      return rows.map(({ remark }) => parseStored(remark) as Remark);
    },

    async spendRemarks(ids) {
      for (const chunk of inChunks([...ids])) {
        await database.updateTable("remarks").set({ spent: 1 }).where("id", "in", chunk).execute();
      }
    },

    charge: (costUsd) => addSpend(database, Date.now(), costUsd),
  };
}

function rowOf(posted: PostedFinding): Tables["findings"] {
  const useful = wasUseful(posted);
  return {
    id: posted.id,
    ...placeOf(posted.forge),
    at: posted.ratedAt ?? posted.postedAt,
    repo: posted.repo,
    number: posted.pullRequest.number,
    run_id: posted.runId,
    fingerprint: posted.finding.fingerprint,
    category: posted.finding.category,
    fate: posted.fate,
    useful: useful === undefined ? null : Number(useful),
    posted: JSON.stringify(posted),
  };
}
