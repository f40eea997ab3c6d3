import { z } from "zod";
import { storyOf } from "../../app/dashboard/run-story.js";
import { textOfStep } from "../../app/dashboard/steps.js";
import type { Caller } from "../../app/requests/access.js";
import { Refusal, usageAs } from "../../app/requests/refusal.js";
import { findRun } from "../../app/runs/find-run.js";
import { changeOf } from "../../app/runs/run-change.js";
import { runRecord } from "../../app/runs/run-record.js";
import type { Services } from "../../app/services.js";
import type { Run } from "../../domain/run.js";
import type { ServerParts } from "../parts.js";
import { may } from "../rights.js";
import { runRecordSchema } from "./record-schema.js";
import type { Asking, DefineRoute, Route } from "./route.js";
import { runStorySchema, stepTextSchema } from "./story-schema.js";

const stepQuery = z.strictObject({ seq: z.coerce.number().int().min(1) });

const changedFile = z.object({
  path: z.string(),
  status: z.enum(["added", "modified", "deleted", "renamed"]),
  oldPath: z.string().optional(),
  addedLines: z.int(),
  removedLines: z.int(),
  binary: z.boolean(),
});
const change = z.object({ runId: z.string(), files: z.array(changedFile).readonly(), diff: z.string() });

/** A run outside the caller's repositories is as if it did not exist. */
export const visibleRun = (services: Services, caller: Caller, id: string): Promise<Run> =>
  findRun(services, id, ({ request }) => may(caller, "viewer", request.repo));

/** The run that the path names. */
export function namedRun(services: Services, { exchange, caller }: Asking): Promise<Run> {
  return visibleRun(services, caller, exchange.req.param("id") ?? "").catch(usageAs("not_found"));
}

/** `serve` leaves the command line's runs to the command line. */
export const isSteeredHere = ({ local }: ServerParts, run: Run): boolean => Boolean(local || run.request.served);

export function readRoutes(parts: ServerParts, route: DefineRoute): Route[] {
  const { services } = parts;
  const read = { method: "GET", role: "viewer" } as const;
  return [
    route(
      { ...read, name: "showRun", path: "/runs/:id", summary: "Show a run's record", returns: runRecordSchema },
      async (call) => runRecord(services, (await namedRun(services, call)).id),
    ),
    route(
      { ...read, name: "showDiff", path: "/runs/:id/diff", summary: "Show a run's change", returns: change },
      async (call) => {
        const run = await namedRun(services, call);
        return { runId: run.id, ...(await changeOf(services, run)) };
      },
    ),
    route(
      {
        ...read,
        name: "showStory",
        path: "/runs/:id/story",
        summary: "Show a run's steps with their time and cost, and its plan, files, proof and policy decisions",
        returns: runStorySchema,
      },
      async (call) => {
        const run = await namedRun(services, call);
        const maySteer = isSteeredHere(parts, run) && may(call.caller, "operator", run.request.repo);
        return { ...(await storyOf(services, run)), maySteer };
      },
    ),
    route(
      {
        ...read,
        name: "showStep",
        path: "/runs/:id/step",
        summary: "Show the input and output of one step",
        query: stepQuery,
        returns: stepTextSchema,
      },
      async (call) => {
        const run = await namedRun(services, call);
        const text = textOfStep(await services.store.journals.read(run.id), call.query.seq);
        if (!text) throw new Refusal("not_found", "The run has no such step.", "Its story lists each step's seq.");
        return text;
      },
    ),
  ];
}
