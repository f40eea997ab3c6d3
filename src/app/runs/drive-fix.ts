import type { Settings } from "../../config/settings.js";
import { merge, type SettingsLayer } from "../../config/settings-files.js";
import type { Run, RunRequest } from "../../domain/run.js";
import { type DriveParts, drive } from "../../engine/drive.js";
import type { RunObserver } from "../../engine/held-run.js";
import type { FixParts } from "../../fix/context.js";
import type { ForgeLink } from "../../fix/forge-link.js";
import { createFixWorkflow } from "../../fix/workflow.js";
import { redactedForge, redactedJournal } from "../../policy/redacted-ports.js";
import type { Tree } from "../../ports/git.js";
import type { Advance, Workflow } from "../../ports/workflow.js";
import { freeMb, RESERVE_MB, requireRoom } from "../../workspace/room.js";
import { actingFor } from "../audit/effects.js";
import { leaseMsOf } from "../fleet-mode.js";
import { settingsAt } from "../repositories/repository-settings.js";
import { openRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";
import { earlierTickets } from "./earlier-tickets.js";
import { fencedServices } from "./fencing.js";

const SERVICE_DEFAULTS = { policy: { commands: { mode: "strict" } } };
const MOST_NEIGHBOURS = 500;

/** What a later command may change about a run. */
export type Overrides = Pick<RunRequest, "model" | "budgetUsd">;

export interface Driving extends Pick<DriveParts, "mayGoOn"> {
  readonly observer: RunObserver;
  readonly signal: AbortSignal;
  readonly overrides: Overrides;
}

export async function fixSettings(services: Services, request: RunRequest, base: Tree): Promise<Settings> {
  const { model, budgetUsd } = request;
  const flags = {
    models: { strong: model && [model], batch: request.batch },
    budget: { usd: budgetUsd },
    review: { usd: budgetUsd },
  };
  const layer = merge(request.rollout?.settings, flags) as SettingsLayer;
  const given = await settingsAt(services, request.repo, base, layer, request.served ? SERVICE_DEFAULTS : undefined);
  // An outside tool could read how the ticket was fixed.
  const settings = request.evaluation ? { ...given, mcpServers: {} } : given;
  const fallback = settings.models.strong.length === 0 ? await services.defaultModel() : undefined;
  return fallback ? { ...settings, models: { ...settings.models, strong: [fallback] } } : settings;
}

/** What every kind of run is handed. */
export function workflowParts(services: Services, overrides: Overrides) {
  return {
    blobs: services.store.blobs,
    cache: services.store.cache,
    codebases: services.codebases,
    modelsFor: services.modelsFor,
    openRepository: ({ request }: Run) => openRepository(services, request),
    settingsFor: ({ request }: Run, base: Tree) =>
      fixSettings(
        services,
        { ...request, model: overrides.model ?? request.model, budgetUsd: overrides.budgetUsd ?? request.budgetUsd },
        base,
      ),
    async projectsFor(settings: Settings, base: Tree) {
      const { sandbox, projects } = await services.sandboxedFor(settings, base);
      await sandbox.probe();
      return projects;
    },
  };
}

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

/** The workflow is made from services that have no effect once this process has lost the run. */
export function driveWorkflow(
  services: Services,
  runId: string,
  { observer, signal, mayGoOn }: Driving,
  create: (fenced: Services) => Workflow,
): Promise<Advance> {
  const workflow: DriveParts["workflow"] = (held, confirm) =>
    whileThereIsRoom(
      services.home,
      redactedJournal(create(fencedServices(services, confirm)), services.redactor),
    )(held);
  return drive({ store: services.store, workflow, observer, mayGoOn, leaseMs: leaseMsOf(services) }, runId, signal);
}

/** No step begins whose result might not be stored. A signal, such as a cancellation, is small enough. */
function whileThereIsRoom(home: string, workflow: Workflow): Workflow {
  return (held) => {
    const stepper = workflow(held);
    return {
      async advance(signal) {
        const mayNeedRoom = freeMb(home) < RESERVE_MB && held.run.status === "active";
        if (mayNeedRoom && (await held.pendingSignals()).length === 0) requireRoom(home, "store_unavailable");
        return stepper.advance(signal);
      },
      close: () => stepper.close(),
    };
  };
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
