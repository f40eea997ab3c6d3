import { z } from "zod";
import type { Caller } from "../../app/requests/access.js";
import { LIMITS } from "../../app/requests/limits.js";
import { Refusal, usageAs } from "../../app/requests/refusal.js";
import { runRecord } from "../../app/runs/run-record.js";
import { approveRun, cancelRun, retryRun, reviseRun } from "../../app/runs/steer-run.js";
import type { Services } from "../../app/services.js";
import type { Run } from "../../domain/run.js";
import type { ServerParts } from "../parts.js";
import { requireOperator } from "../rights.js";
import { checkBudget, permittedOrder } from "../served/order.js";
import { isSteeredHere, namedRun } from "./read-routes.js";
import { runRecordSchema } from "./record-schema.js";
import type { Asking, DefineRoute, Route } from "./route.js";
import { ticketOf, ticketSchema } from "./ticket.js";

const name = z.string().min(1).max(2000);
const budgetUsd = z.number().positive().optional().describe("For the whole run, within the operator's limit.");
const start = z.strictObject({
  ticket: ticketSchema,
  repo: name.optional().describe("A served repository's URL or path. A tracked ticket names its own."),
  base: name.regex(/^[^-\p{Cc}]\P{Cc}*$/u, "Give a branch, a tag or a commit").optional(),
  model: name.optional().describe("provider/name, among those that the operator has configured or allows."),
  budgetUsd,
  draft: z.boolean().optional(),
  again: z.boolean().default(false).describe("Start anew, even if this ticket has a run."),
});
const resumption = z.strictObject({ budgetUsd }).optional();
const approval = z
  .strictObject({ subject: name.describe("Of the request that was read. Any other is refused.") })
  .optional();
const revision = z.strictObject({ text: z.string().trim().min(1).max(LIMITS.revisionCharacters) });

const taken = z.object({
  run: runRecordSchema.describe("As it stood when the request was taken."),
  after: z.int().describe("Give this to the run's events, to see what follows from the request."),
});
const started = taken.extend({ created: z.boolean() });

type Send = (services: Services, run: Run, by: string) => Promise<void>;

export function workRoutes(parts: ServerParts, route: DefineRoute): Route[] {
  const work = { method: "POST", role: "operator", returns: taken } as const;
  return [
    route(
      {
        ...work,
        name: "startRun",
        path: "/runs",
        summary: "Start a run, or find the one that this ticket has",
        body: start,
        returns: started,
      },
      ({ caller, body }) => startRun(parts, caller, body),
    ),
    route(
      {
        ...work,
        name: "approveRun",
        path: "/runs/:id/approve",
        summary: "Grant what a run is waiting for",
        body: approval,
      },
      (call) => steer(parts, call, "approve", (services, run, by) => approveRun(services, run, by, call.body?.subject)),
    ),
    route({ ...work, name: "cancelRun", path: "/runs/:id/cancel", summary: "Stop a run for good" }, (call) =>
      steer(parts, call, "cancel", cancelRun),
    ),
    route(
      {
        ...work,
        name: "resumeRun",
        path: "/runs/:id/resume",
        summary: "Go on with a run that was blocked or handed back",
        body: resumption,
      },
      (call) =>
        steer(parts, call, "resume", async (services, run, by) => {
          checkBudget(services, run.request.repo, call.body?.budgetUsd);
          await retryRun(services, run, by, call.body?.budgetUsd);
        }),
    ),
    route(
      { ...work, name: "reviseRun", path: "/runs/:id/revise", summary: "Answer, or ask for a change", body: revision },
      (call) => steer(parts, call, "revise", (services, run, by) => reviseRun(services, run, by, call.body.text)),
    ),
  ];
}

async function startRun(
  parts: ServerParts,
  caller: Caller,
  body: z.output<typeof start>,
): Promise<z.output<typeof started>> {
  const { services, service, log } = parts;
  const order = await permittedOrder(parts, caller, { ...body, ticket: ticketOf(body.ticket) });
  const askedAt = Date.now();
  const run = await service.submit(order);
  // A tracked ticket may have its run in another repository.
  requireOperator(caller, run.request.repo);
  const created = run.createdAt >= askedAt;
  const { after, ...standing } = await standingOf(services, run);
  if (run.finalStatus === "blocked") {
    await retryRun(services, run, caller.name, body.budgetUsd);
    await service.wake(run.id);
  }
  log(`run ${run.id}: ${created ? "started" : "asked for again"} by ${caller.name}`);
  return { ...standing, after: created ? 0 : after, created };
}

async function steer(parts: ServerParts, call: Asking, verb: string, send: Send): Promise<z.output<typeof taken>> {
  const { services, service, log } = parts;
  const { caller } = call;
  const run = await namedRun(services, call);
  requireOperator(caller, run.request.repo);
  if (!isSteeredHere(parts, run)) {
    const cure = "Steer it on the server's machine, without --server.";
    throw new Refusal("conflict", `Run ${run.id} was started by the command line, not by the service.`, cure);
  }
  const standing = await standingOf(services, run);
  await send(services, run, caller.name).catch(usageAs("conflict"));
  await service.wake(run.id);
  log(`run ${run.id}: ${verb} by ${caller.name}`);
  return standing;
}

async function standingOf(services: Services, { id }: Run): Promise<z.output<typeof taken>> {
  return { after: (await services.store.journals.read(id)).length, run: await runRecord(services, id) };
}
