import type { Settings } from "../../config/settings.js";
import type { Run, RunRequest } from "../../domain/run.js";
import { type DriveParts, drive } from "../../engine/drive.js";
import type { RunObserver } from "../../engine/held-run.js";
import { redactedJournal } from "../../policy/redacted-ports.js";
import type { Tree } from "../../ports/git.js";
import type { Advance, Workflow } from "../../ports/workflow.js";
import { freeMb, RESERVE_MB, requireRoom } from "../../workspace/room.js";
import { leaseMsOf } from "../fleet-mode.js";
import { openRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";
import { fencedServices } from "./fencing.js";
import { runSettings } from "./run-settings.js";

/** What a later command may change about a run. */
export type Overrides = Pick<RunRequest, "model" | "budgetUsd">;

export interface Driving extends Pick<DriveParts, "mayGoOn"> {
  readonly observer: RunObserver;
  readonly signal: AbortSignal;
  readonly overrides: Overrides;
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
      runSettings(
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
