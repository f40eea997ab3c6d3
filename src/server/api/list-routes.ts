import { setImmediate as breathe } from "node:timers/promises";
import { z } from "zod";
import { summaryOf } from "../../app/dashboard/run-summary.js";
import type { Caller } from "../../app/requests/access.js";
import { LIMITS } from "../../app/requests/limits.js";
import { runRecord } from "../../app/runs/run-record.js";
import { CSV_BOM, csvLine } from "../../domain/csv.js";
import { PHASES } from "../../domain/phase.js";
import type { FactFilter, FactPage, FactStore } from "../../ports/dashboard-store.js";
import type { ServerParts } from "../parts.js";
import { visibleRepos } from "../rights.js";
import { visibleRun } from "./read-routes.js";
import { runRecordSchema } from "./record-schema.js";
import type { DefineRoute, Route } from "./route.js";
import { runSummarySchema } from "./story-schema.js";

const EXPORTED_AT_ONCE = 1000;
const COLUMNS = runSummarySchema.keyof().options;

const filterQuery = z.strictObject({
  search: z.string().max(200).optional().describe("Words in the id, title, reference, repository or requester."),
  repo: z.string().optional(),
  kind: runSummarySchema.shape.kind.optional(),
  phase: z
    .string()
    .transform((phases) => phases.split(","))
    .pipe(z.array(z.enum(PHASES)))
    .optional()
    .describe(`Some of ${PHASES.join(", ")}, with commas between.`),
  cause: z.string().max(200).optional().describe("Of a hand-back."),
});
const pageQuery = filterQuery.extend({
  limit: z.coerce.number().int().min(1).max(LIMITS.runsPerPage).default(50),
  before: z.string().min(1).optional().describe("The `next` of the page before."),
  records: z.enum(["true", "false"]).default("false").describe("Add each run's whole record."),
});
const page = z.object({
  runs: z.array(runSummarySchema.extend({ record: runRecordSchema.optional() })),
  next: z.string().nullable(),
});

export function listRoutes(parts: ServerParts, route: DefineRoute): Route[] {
  const read = { method: "GET", role: "viewer" } as const;
  return [
    route(
      { ...read, name: "listRuns", path: "/runs", summary: "List runs, newest first", query: pageQuery, returns: page },
      ({ caller, query }) => listRuns(parts, caller, query),
    ),
    route(
      {
        ...read,
        name: "exportRuns",
        path: "/runs.csv",
        summary: "Export every run that matches, for a spreadsheet",
        query: filterQuery,
        returns: z.string(),
        answersWith: "csv",
      },
      async ({ exchange, caller, query }) =>
        exchange.body(exported(parts.services.store.facts, await filterOf(parts, caller, query)), 200, {
          "content-type": "text/csv; charset=utf-8",
          "content-disposition": 'attachment; filename="runs.csv"',
        }),
    ),
  ];
}

async function filterOf(parts: ServerParts, caller: Caller, query: z.output<typeof filterQuery>): Promise<FactFilter> {
  const { search, repo, kind, phase: phases, cause } = query;
  return { search, kind, phases, cause, repos: await visibleRepos(parts, caller, repo) };
}

async function listRuns(parts: ServerParts, caller: Caller, query: z.output<typeof pageQuery>) {
  const { services } = parts;
  const before = query.before === undefined ? undefined : await visibleRun(services, caller, query.before);
  const filter = await filterOf(parts, caller, query);
  const found = await services.store.facts.list({ ...filter, before, limit: query.limit + 1 });
  const runs: z.output<typeof page>["runs"] = found.slice(0, query.limit).map(summaryOf);
  for (const run of query.records === "true" ? runs : []) {
    run.record = await runRecord(services, run.runId);
    // A page of long journals must not hold deliveries up.
    await breathe();
  }
  return { runs, next: (found.length > runs.length && runs.at(-1)?.runId) || null };
}

/** A page at a time, as the reader takes them. */
function exported(facts: FactStore, filter: FactFilter): ReadableStream<Uint8Array> {
  let before: FactPage["before"];
  return new ReadableStream({
    start: (controller) => controller.enqueue(Buffer.from(CSV_BOM + csvLine(COLUMNS))),
    async pull(controller) {
      await breathe();
      const found = await facts.list({ ...filter, before, limit: EXPORTED_AT_ONCE });
      const last = found.at(-1);
      if (!last) return controller.close();
      before = { id: last.id, createdAt: last.facts.createdAt };
      const lines = found.map(summaryOf).map((run) => csvLine(COLUMNS.map((column) => run[column])));
      controller.enqueue(Buffer.from(lines.join("")));
    },
  });
}
