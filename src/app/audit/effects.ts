import { type Asker, NOBODY_ASKED } from "../../domain/audit.js";
import type { Run } from "../../domain/run.js";
import type { EffectRecorder } from "../../policy/audited-ports.js";
import type { Store } from "../../ports/store.js";
import type { Services } from "../services.js";

export const askerOf = ({ id, request }: Run): Asker => ({ by: request.requestedBy, runId: id });

/** Where nobody is named, a write on a ticket is put down to its latest run. */
export function effectRecorder(store: Store, asker?: Asker): EffectRecorder {
  return async (effect, ticket) => {
    const [run] = ticket && !asker ? await store.runs.list({ ticket, limit: 1 }) : [];
    await store.audit.record({ ...(asker ?? (run ? askerOf(run) : NOBODY_ASKED)), ...effect });
  };
}

/** The same services, whose writes to forges and trackers are put down to a run. */
export function actingFor(services: Services, run: Run): Services {
  return { ...services, connections: services.connectionsFor(askerOf(run)) };
}
