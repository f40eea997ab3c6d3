import { MAX_SEGMENT_BYTES, type Update } from "./add-blobs.js";
import { FileSet } from "./file-set.js";
import { MAX_RUNS } from "./merge-runs.js";
import type { Catalog, Shelf, StoredSegment } from "./shelf.js";

/** Beyond these, the commits that were used longest ago are forgotten, until half as many are left. */
const MAX_COMMITS = 256;
const MAX_LISTINGS = 16;
const TOLERATED_DEAD_SHARE = 0.25;
const MERGE_WIDTH = 6;
/** Segments below this size count as equals. */
const TINY_BYTES = 256 * 2 ** 10;

type Tidying = Pick<Update, "shelf" | "threads">;

/** Keeps an index that is only ever added to within bounds. */
export async function tidy(tidying: Tidying, catalog: Catalog, newest: string): Promise<Catalog> {
  const { shelf } = tidying;
  const commits = Object.values(catalog.commits);
  if (commits.length > MAX_COMMITS || new Set(commits.map(({ listing }) => listing)).size > MAX_LISTINGS) {
    const listings = new Set<string | undefined>();
    const kept = shelf.commitsByUse(catalog).filter(({ commit }, place) => {
      return place < MAX_COMMITS / 2 && listings.add(catalog.commits[commit]?.listing).size <= MAX_LISTINGS / 2;
    });
    // After a step of the clock, the newest may not seem so.
    return keepOnly(tidying, catalog, [{ commit: newest }, ...kept], TOLERATED_DEAD_SHARE);
  }
  const { segments } = catalog;
  const first = mergeableFrom(segments);
  if (segments.length - first < MERGE_WIDTH) return catalog;
  // Finding the documents that no commit needs would cost more than merging them.
  const merged = await merge(tidying, segments.slice(first), new Uint8Array(catalog.nextDoc).fill(1));
  return shelf.save({ ...catalog, segments: [...segments.slice(0, first), merged] });
}

/** The newest segments, back to one that outweighs them. A posting is so rewritten a logarithmic number of times. */
function mergeableFrom(segments: readonly StoredSegment[]): number {
  let first = segments.length;
  for (let total = 0; first > 0 && segments.length - first < MAX_RUNS; first--) {
    const { bytes } = segments[first - 1] as StoredSegment;
    if ((total > 0 && bytes > Math.max(total, TINY_BYTES)) || total + bytes > MAX_SEGMENT_BYTES) break;
    total += bytes;
  }
  return first;
}

/** Forgets all other commits, and rewrites each segment in which more than `deadShare` of the documents is unneeded. */
export async function keepOnly(
  tidying: Tidying,
  catalog: Catalog,
  kept: readonly { readonly commit: string }[],
  deadShare: number,
): Promise<Catalog> {
  const { shelf } = tidying;
  const wanted = new Set(kept.map(({ commit }) => commit));
  const commits = Object.fromEntries(Object.entries(catalog.commits).filter(([commit]) => wanted.has(commit)));
  const live = liveDocuments(shelf, { ...catalog, commits });
  const segments: StoredSegment[] = [];
  for (const segment of catalog.segments) {
    const docs = shelf.segment(segment).docNumbers();
    const dead = docs.reduce((count, doc) => count + (live[doc] ? 0 : 1), 0);
    if (dead === docs.length) continue;
    segments.push(dead > deadShare * docs.length ? await merge(tidying, [segment], live) : segment);
  }
  return shelf.save({ ...catalog, commits, segments });
}

function liveDocuments(shelf: Shelf, { commits, nextDoc }: Catalog): Uint8Array {
  const live = new Uint8Array(nextDoc);
  for (const { listing, record } of Object.values(commits)) {
    const { copies } = new FileSet(shelf.listing(listing), shelf.record(record).edits).statistics();
    for (let doc = 0; doc < copies.length; doc++) if (copies[doc]) live[doc] = 1;
  }
  return live;
}

async function merge({ shelf, threads }: Tidying, parts: readonly StoredSegment[], live: Uint8Array) {
  const name = shelf.newName("segment");
  const job = { path: shelf.pathOf(name), sources: parts.map((part) => shelf.pathOf(part.name)), live };
  const bytes = parts.reduce((sum, part) => sum + part.bytes, 0);
  return { name, ...(await threads.run("merge", job, bytes)) };
}
