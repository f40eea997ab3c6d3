import { openNote } from "../service/notes.js";
import type { Services } from "../services.js";
import { forEachNewRest } from "./rests.js";

/** Sends what runs have done up to their last rest. It comes from the journal, so a kill loses no span. */
export async function sendTraces({ store, telemetry }: Services): Promise<void> {
  const tracer = await telemetry.tracer();
  if (!tracer) return;
  await forEachNewRest(store, "traces", async ({ run, entries }) => {
    const traced = await openNote(store, "traced", run.id);
    const { seq = 0 } = traced.value;
    if (entries.length <= seq) return;
    await tracer.send(run, entries, seq);
    await traced.update({ seq: entries.length });
  });
}
