import type { InboxItem } from "../domain/run.js";
import type { HeldRun } from "../ports/workflow.js";
import type { ProjectNotice } from "../toolchains/project.js";

/** A cancellation is taken at once. Anything else waits until the run is at rest. */
export async function nextSignal(held: HeldRun): Promise<InboxItem | undefined> {
  const pending = await held.pendingSignals();
  return (
    pending.find(({ signal }) => signal.type === "cancel") ?? (held.run.status === "active" ? undefined : pending[0])
  );
}

/** Stores the warnings and refusals that the journal does not hold yet. */
export function recordNotices(held: HeldRun, notices: readonly ProjectNotice[]): Promise<void> {
  const known = new Set(held.entries.flatMap((entry) => (entry.type === "warning_raised" ? entry.text : [])));
  const fresh = notices.filter(({ text }) => !known.has(text) && known.add(text));
  return held.append(
    fresh.map(({ kind, text }) => ({ type: kind === "egress_refused" ? kind : "warning_raised", text })),
  );
}
