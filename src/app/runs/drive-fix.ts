import type { Run, RunRequest } from "../../domain/run.js";
import type { FixParts } from "../../fix/context.js";
import type { ForgeLink } from "../../fix/forge-link.js";
import { createFixWorkflow } from "../../fix/workflow.js";
import { redactedForge } from "../../policy/redacted-ports.js";
import type { Advance } from "../../ports/workflow.js";
import { actingFor } from "../audit/effects.js";
import type { Services } from "../services.js";
import { type Driving, driveWorkflow, type Overrides, workflowParts } from "./drive-workflow.js";
import { earlierTickets } from "./earlier-tickets.js";

const MOST_NEIGHBOURS = 500;

export function fixParts(services: Services, overrides: Overrides): FixParts {
  return {
    ...workflowParts(services, overrides),
    publisher: services.publisher,
    forgeFor: (run) => forgeLink(actingFor(services, run), run.request),
    neighboursOf: (run) => neighboursOf(services, run),
    embedderFor: services.embedderFor,
    earlierTickets: async ({ request }) => (request.evaluation ? [] : earlierTickets(services, request.repo)),
    toolServer: services.toolServer,
    redact: services.redactor.text,
  };
}

/** Works on a stored run in this process, until it ends or waits for a person. */
export function driveFix(services: Services, runId: string, driving: Driving): Promise<Advance> {
  return driveWorkflow(services, runId, driving, (fenced) => createFixWorkflow(fixParts(fenced, driving.overrides)));
}

async function forgeLink(
  { connections, redactor }: Services,
  { forge: place, tracked }: RunRequest,
): Promise<ForgeLink | undefined> {
  if (!place) return undefined;
  const forge = await connections.forge(place.name);
  return {
    repository: redactedForge(forge.repository(place.path), redactor),
    self: await forge.self(),
    ticketLine: tracked && (await connections.tracker(tracked.tracker)).linkLine(tracked),
  };
}

async function neighboursOf({ store }: Services, run: Run): Promise<{ id: string; files: readonly string[] }[]> {
  const runs = await store.runs.list({
    repo: run.request.repo,
    statuses: ["active", "waiting", "following"],
    limit: MOST_NEIGHBOURS,
  });
  const others = runs.filter(({ id, request }) => id !== run.id && request.served && !request.dryRun);
  return Promise.all(others.map(async ({ id }) => ({ id, files: (await store.runs.records(id)).plan?.files ?? [] })));
}
