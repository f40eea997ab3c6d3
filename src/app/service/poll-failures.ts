import { explain } from "../../domain/errors.js";
import { oneLine } from "../../domain/text.js";
import type { Services } from "../services.js";
import { openNote } from "./notes.js";

/** A forge or tracker whose latest poll failed, so that its tickets may go unseen. */
export interface PollFailure {
  readonly connection: string;
  readonly reason: string;
  readonly firstFailedAt: string;
}

/** Keeps how the poll went in the store, where the replicas that do not poll can read it. */
export async function notingFailure({ store, redactor }: Services, name: string, poll: () => Promise<void>) {
  const note = await openNote(store, "poll", name);
  try {
    await poll();
  } catch (error) {
    const reason = oneLine(redactor.text(explain(error)), 500);
    await note.update({ failure: { reason, at: note.value.failure?.at ?? Date.now() } });
    throw error;
  }
  await note.update({ failure: undefined });
}

export async function pollFailures({ store, connections }: Services): Promise<PollFailure[]> {
  const each = connections.trackerNames.map(async (connection) => {
    const { failure } = (await openNote(store, "poll", connection)).value;
    return failure ? [{ connection, reason: failure.reason, firstFailedAt: new Date(failure.at).toISOString() }] : [];
  });
  return (await Promise.all(each)).flat();
}
