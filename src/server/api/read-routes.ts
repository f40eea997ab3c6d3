import { setImmediate as breathe } from "node:timers/promises";
import { z } from "zod";
import { findRun } from "../../app/find-run.js";
import { changeOf } from "../../app/run-change.js";
import { runRecord } from "../../app/run-record.js";
import type { Services } from "../../app/services.js";
import type { Run } from "../../domain/run.js";
import { LIMITS } from "../limits.js";
import type { Exchange, ServerParts } from "../parts.js";
import { usageAs } from "../refusal.js";
import { runRecordSchema, runStanding } from "./record-schema.js";
import type { DefineRoute, Route } from "./route.js";

const pageQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(LIMITS.runsPerPage).default(50),
  before: z.string().min(1).optional().describe("The `next` of the page before."),
  records: z.enum(["true", "false"]).default("false").describe("Add each run's whole record."),
});

const listedRun = z.object({
  ...runStanding,
  title: z.string(),
  requestedBy: z.string(),
  record: runRecordSchema.optional(),
});
const page = z.object({ runs: z.array(listedRun), next: z.string().nullable() });

const changedFile = z.object({
  path: z.string(),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  oldPath: z.string().optional(),
  addedLines: z.int(),
  removedLines: z.int(),
  binary: z.boolean(),
});
const change = z.object({ runId: z.string(), files: z.array(changedFile).readonly(), diff: z.string() });

/** The run that the path names. */
export function namedRun(services: Services, exchange: Exchange): Promise<Run> {
  return findRun(services, exchange.req.param("id") ?? "").catch(usageAs("not_found"));
}

export function readRoutes({ services }: ServerParts, route: DefineRoute): Route[] {
  const read = { method: "GET", role: "viewer" } as const;
  return [
    route(
      { ...read, name: "listRuns", path: "/runs", summary: "List runs, newest first", query: pageQuery, returns: page },
      ({ query }) => listRuns(services, query),
    ),
    route(
      { ...read, name: "showRun", path: "/runs/:id", summary: "Show a run's record", returns: runRecordSchema },
      async ({ exchange }) => runRecord(services, (await namedRun(services, exchange)).id),
    ),
    route(
      { ...read, name: "showDiff", path: "/runs/:id/diff", summary: "Show a run's change", returns: change },
      async ({ exchange }) => {
        const run = await namedRun(services, exchange);
        return { runId: run.id, ...(await changeOf(services, run)) };
      },
    ),
  ];
}

async function listRuns(services: Services, query: z.output<typeof pageQuery>): Promise<z.output<typeof page>> {
  const before = query.before === undefined ? undefined : await findRun(services, query.before);
  const found = await services.store.runs.list({ before, limit: query.limit + 1 });
  const runs = found.slice(0, query.limit).map(listed);
  for (const run of query.records === "true" ? runs : []) {
    run.record = await runRecord(services, run.runId);
    // A page of long journals must not hold deliveries up.
    await breathe();
  }
  return { runs, next: (found.length > runs.length && runs.at(-1)?.runId) || null };
}

function listed(run: Run): z.output<typeof listedRun> {
  const { id, kind, ticket, request, status, stage, finalStatus = null, costUsd } = run;
  const { repo, requestedBy } = request;
  const createdAt = new Date(run.createdAt).toISOString();
  return { runId: id, kind, title: ticket.title, repo, requestedBy, status, stage, finalStatus, costUsd, createdAt };
}
