import { usePolled } from "../core/use-polled.js";
import { Notes } from "../ui/notes.js";

interface Health {
  readonly paused: readonly { readonly reason: string }[];
  readonly pollFailures: readonly { readonly connection: string; readonly reason: string }[];
}

const MOST_SHOWN = 3;

/** Why tickets wait or go unseen. No run's page can say that. */
export function Hindrances() {
  const { data } = usePolled<Health>("/health");
  if (!data) return null;
  const notes = [
    ...data.pollFailures.map(({ connection, reason }) => `Tickets of ${connection} may go unseen. ${reason}`),
    ...data.paused.map(({ reason }) => `Work is held back. ${reason}`),
  ];
  const more = notes.length - MOST_SHOWN;
  return <Notes notes={more > 1 ? [...notes.slice(0, MOST_SHOWN), `And ${more} more.`] : notes} />;
}
