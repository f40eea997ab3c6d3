import { z } from "zod";
import { blobsOf, type ChainHead, type Link, linkHash } from "../../domain/audit.js";
import { isErrorOfKind } from "../../domain/errors.js";
import type { JournalEvent } from "../../domain/journal.js";
import type { AuditLog, StoredChain } from "../../ports/audit.js";
import type { BlobStore, Store } from "../../ports/store.js";
import { notesOf, runIdsOf } from "./paging.js";

export interface AuditCheck {
  readonly intact: boolean;
  readonly runs: number;
  readonly entries: number;
  readonly notes: number;
  /** The log's last hash. Kept elsewhere, it shows later that nobody has rewritten the chains whole. */
  readonly head: string;
  readonly problems: readonly string[];
}

/** A note by which the log vouches for a place in a chain. */
const vouching = z.object({
  action: z.enum(["run.started", "run.sealed", "run.expired", "log.trimmed"]),
  target: z.string(),
  detail: z.object({ seq: z.number(), hash: z.string() }),
});

interface Vouched {
  readonly heads: ChainHead[];
  expired: boolean;
}

export async function checkAudit({ audit, blobs }: Store, knownHead?: string): Promise<AuditCheck> {
  const head = await audit.head();
  const { problems, notes, vouched } = await checkLog(audit, head, knownHead);
  let [runs, entries] = [0, 0];
  for await (const id of runIdsOf(audit)) {
    const chain = await audit.chainOf(id);
    if (!chain) continue;
    if (chain.expired && vouched.get(id)?.expired === false && (await expiredSince(audit, head, id)))
      vouched.delete(id);
    const problem = journalProblem(chain, vouched.get(id)) ?? (await blobProblem(chain, blobs));
    if (problem) problems.push(`Run ${id}: ${problem}`);
    vouched.delete(id);
    runs++;
    entries += chain.links.length;
  }
  problems.push(...[...vouched.keys()].map((id) => `Run ${id}: it is in the log, but has been deleted.`));
  return { intact: problems.length === 0, runs, entries, notes, head: head.hash, problems };
}

async function checkLog(log: AuditLog, head: ChainHead, knownHead?: string) {
  const problems: string[] = [];
  const vouched = new Map<string, Vouched>();
  let start: ChainHead = { seq: 0, hash: "" };
  let [first, last]: (Link | undefined)[] = [];
  let notes = 0;
  let isKnown = knownHead === undefined;
  for await (const link of notesOf(log, head.seq)) {
    if (last && !follows(link, last))
      problems.push(`Audit log: note ${link.seq} was changed, or one before it removed.`);
    [first, last] = [first ?? link, link];
    notes++;
    isKnown ||= link.hash === knownHead;
    const note = vouching.safeParse(parsed(link.text)).data;
    if (note?.action === "log.trimmed") start = note.detail;
    else if (note) {
      const run = vouched.get(note.target) ?? { heads: [], expired: false };
      run.heads.push(note.detail);
      run.expired ||= note.action === "run.expired";
      vouched.set(note.target, run);
    }
  }
  if (first && !follows(first, start)) problems.push("Audit log: its first notes were changed or removed.");
  if ((last?.hash ?? "") !== head.hash) problems.push("Audit log: its last notes were removed.");
  if (!isKnown && knownHead !== start.hash) {
    problems.push("Audit log: it does not hold the given head. It was rewritten, or that head is past its retention.");
  }
  return { problems, notes, vouched };
}

/** Retention may be at work while the check is. */
async function expiredSince(log: AuditLog, head: ChainHead, runId: string): Promise<boolean> {
  for await (const { text } of notesOf(log, (await log.head()).seq, head.seq)) {
    const note = vouching.safeParse(parsed(text)).data;
    if (note?.action === "run.expired" && note.target === runId) return true;
  }
  return false;
}

const follows = (link: Link, previous: ChainHead): boolean =>
  link.seq === previous.seq + 1 && link.hash === linkHash(previous.hash, link);

function journalProblem({ origin, links, head, expired }: StoredChain, vouched?: Vouched): string | undefined {
  // A run's notes are no younger than that of its expiry, so they cannot outlast it.
  if (expired) return vouched && !vouched.expired ? "its content was removed, but not by retention." : undefined;
  const places: ChainHead[] = [{ seq: 0, hash: origin }, ...links];
  const broken = links.find((link, index) => !follows(link, places[index] ?? link));
  if (broken?.seq === 1) return "its ticket, its request or its first entry was changed.";
  if (broken) return `entry ${broken.seq} was changed, or one before it removed.`;
  if (places.at(-1)?.hash !== head.hash) return "its last entries were removed, or its ticket was changed.";
  const differing = vouched?.heads.find(({ seq, hash }) => places[seq]?.hash !== hash);
  return differing && `its journal was rewritten: the log has another hash for entry ${differing.seq}.`;
}

async function blobProblem({ links }: StoredChain, blobs: BlobStore): Promise<string | undefined> {
  for (const digest of new Set(links.flatMap(({ text }) => blobsOf(JSON.parse(text) as JournalEvent)))) {
    try {
      await blobs.get(digest);
    } catch (error) {
      if (isErrorOfKind(error, "store")) return `the stored file ${digest} was changed or removed.`;
      throw error;
    }
  }
  return undefined;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
