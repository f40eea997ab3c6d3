import { type OwnPhase, phaseOf } from "../../domain/phase.js";
import type { HandBack, PullRequest, Run } from "../../domain/run.js";
import { currentStop, outageBehind } from "../../engine/stops.js";
import type { Store } from "../../ports/store.js";

export type Phase = OwnPhase | "outage";

/** A run as people are told of it. */
export interface Standing {
  readonly run: Run;
  readonly phase: Phase;
  readonly pullRequest?: PullRequest;
  readonly handBack?: HandBack;
  /** How many times people have steered it. */
  readonly steerings: number;
}

export async function standingOf(store: Store, run: Run): Promise<Standing> {
  const { pullRequest, outcome } = await store.runs.records(run.id);
  const entries = run.finalStatus ? await store.journals.read(run.id) : [];
  const stop = currentStop(run, entries);
  // Only the service waits an outage out.
  const phase = run.request.served && outageBehind(stop) ? "outage" : phaseOf(run, pullRequest, outcome);
  const steerings = entries.filter(
    (entry) => entry.type === "signal_received" && !entry.signalId.startsWith("outage:"),
  );
  return { run, phase, pullRequest, handBack: stop?.handBack, steerings: steerings.length };
}
