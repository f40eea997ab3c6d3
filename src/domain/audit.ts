import type { Json } from "./conversation.js";
import { sha256 } from "./digest.js";
import type { JournalEvent } from "./journal.js";

/** A person's or a token's name, and the run that they asked for. */
export interface Asker {
  readonly by: string;
  readonly runId?: string;
}

/** For what the service does of its own accord. */
export const NOBODY_ASKED: Asker = { by: "Pullwright" };

/** Something that happened outside any run's journal, or that vouches for one. */
export interface AuditNote extends Asker {
  /** Such as `forge.createPullRequest` or `run.sealed`. */
  readonly action: string;
  readonly target: string;
  readonly detail?: Json;
}

export interface Link {
  /** Counts from 1. */
  readonly seq: number;
  /** Milliseconds since the epoch. */
  readonly at: number;
  /** JSON, byte for byte as it was hashed. */
  readonly text: string;
  readonly hash: string;
}

/** Where a chain ends. */
export type ChainHead = Pick<Link, "seq" | "hash">;

/** A stored format: changing either function would break every chain that exists. */
export const linkHash = (previous: string, { seq, at, text }: Omit<Link, "hash">): string =>
  sha256(`${previous}\n${seq}\n${at}\n${text}`);

/** What a journal's first entry is chained to: who asked for what, as stored. */
export const originHash = (runId: string, ticket: string, request: string): string =>
  sha256(`${runId}\n${ticket}\n${request}`);

/** The stored files that an event names. */
export function blobsOf(event: JournalEvent): string[] {
  if (event.type === "change_committed") return [event.diff ?? [], event.pack ?? []].flat();
  if (event.type === "base_pinned" || event.type === "target_pinned") return event.pack ? [event.pack] : [];
  return event.type === "checkpoint_saved" ? event.changes.flatMap((file) => ("blob" in file ? file.blob : [])) : [];
}
