import type { JournalEntry } from "../../domain/journal.js";
import { traceIdOf } from "../../domain/trace-id.js";
import type { RunObserver } from "../../engine/held-run.js";
import type { Services } from "../services.js";

export type LogFields = Readonly<Record<string, string | number | undefined>> & { readonly level?: "info" | "warn" };

export type Log = (message: string, fields?: LogFields) => void;

/** Counts what runs do, and logs their turning points, before passing it on. */
export async function observing(services: Services, next: RunObserver, log: Log): Promise<RunObserver> {
  const metrics = await services.telemetry.metrics();
  return {
    onAnnouncement: next.onAnnouncement,
    onEntry(runId, entry, kind) {
      metrics.observe(runId, kind, entry);
      const [gist, fields] = gistOf(entry) ?? [];
      const about = { level: "info", event: entry.type, runId, kind, traceId: traceIdOf(runId) } as const;
      if (gist) log(`run ${runId}: ${gist}`, { ...about, ...fields });
      next.onEntry(runId, entry, kind);
    },
  };
}

function gistOf(entry: JournalEntry): [string, LogFields] | undefined {
  switch (entry.type) {
    case "stage_entered":
      return [entry.stage, { stage: entry.stage }];
    case "proof_recorded":
      return [entry.proof.verdict, { verdict: entry.proof.verdict }];
    case "signal_received":
      return [`${entry.signal.type} by ${entry.signal.by}`, { signal: entry.signal.type, by: entry.signal.by }];
    case "approval_requested":
      return ["waits for approval", {}];
    case "egress_refused":
      return [entry.text, { level: "warn" }];
    case "model_failed":
      return [`the model failed (${entry.failure})`, { level: "warn", failure: entry.failure }];
    case "outcome_recorded":
      return [entry.outcome.state, { outcome: entry.outcome.state }];
    case "run_following":
    case "run_ended":
      return [entry.finalStatus, { finalStatus: entry.finalStatus, cause: entry.handBack?.cause }];
    default:
      return undefined;
  }
}
