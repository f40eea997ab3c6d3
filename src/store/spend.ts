import { sql } from "kysely";
import type { RunRequest } from "../domain/run.js";
import { parseStored } from "./stored-json.js";
import type { Database } from "./tables.js";

const utcDay = (time: number): string => new Date(time).toISOString().slice(0, 10);

export async function addSpend(database: Database, time: number, costUsd: number): Promise<void> {
  if (costUsd === 0) return;
  await database
    .insertInto("daily_spend")
    .values({ day: utcDay(time), cost_usd: costUsd })
    .onConflict((conflict) =>
      conflict.column("day").doUpdateSet({ cost_usd: sql`daily_spend.cost_usd + excluded.cost_usd` }),
    )
    .execute();
}

export async function spentOn(database: Database, time: number): Promise<number> {
  const row = await database.selectFrom("daily_spend").selectAll().where("day", "=", utcDay(time)).executeTakeFirst();
  return row?.cost_usd ?? 0;
}

export async function spentOnReviews(database: Database, forge: NonNullable<RunRequest["forge"]>, number: number) {
  const rows = await database
    .selectFrom("runs")
    .select(["request", "cost_usd"])
    .where("kind", "=", "review")
    .where("forge", "=", forge.name)
    .where("forge_path", "=", forge.path.toLowerCase())
    // Only to spare the parsing of the others.
    .where("request", "like", `%"number":${number}%`)
    .execute();
  return rows
    .filter(({ request }) => (parseStored(request) as RunRequest).review?.pullRequest?.number === number)
    .reduce((sum, row) => sum + row.cost_usd, 0);
}
