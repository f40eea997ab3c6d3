import { isErrorOfKind } from "../../domain/errors.js";
import type { ChangedFile } from "../../ports/git.js";
import { addBlobs, type Update } from "./add-blobs.js";
import type { Change } from "./file-set.js";
import { comparePaths, type ListedFile, NO_DOC, writeListing } from "./listing.js";
import type { Document } from "./segment.js";
import type { Catalog, StoredCommit } from "./shelf.js";

/** A commit that differs from its listing in more files, or in a greater share of them, gets a listing of its own. */
const MAX_EDITS = 4000;
const MAX_EDITED_SHARE = 0.25;
/** A difference of this many files is not worth a look for a nearer commit. */
const NEAR_ENOUGH = 200;
const MAX_CANDIDATES = 4;

interface Derivation {
  readonly from?: { readonly listing: string; readonly stored: StoredCommit };
  readonly changed: readonly ChangedFile[];
}

/** Adds `commit` by its difference from a nearby one, reading only the blobs that the index has never seen. */
export async function addCommit(update: Update, before: Catalog, commit: string): Promise<Catalog> {
  const { shelf } = update;
  const { from, changed } = await derivationOf(update, before, commit);
  const segments = before.segments.map((segment) => shelf.segment(segment));
  const documents = new Map<string, Document | undefined>();
  for (const { blob, mode } of changed) {
    if (!blob || !isFile(mode) || documents.has(blob)) continue;
    let found: Document | undefined;
    for (const segment of segments) found ??= segment.find(blob);
    documents.set(blob, found);
  }
  const unseen = [...documents.keys()].filter((blob) => !documents.get(blob));
  const remember = (document: Document) => documents.set(document.blob, document);
  const catalog = unseen.length > 0 ? await addBlobs(update, before, unseen, remember) : before;

  const missing: { path: string; blob: string }[] = [];
  const changes = changed.map(({ path, mode, blob }): Change => {
    if (!blob || mode === "160000") return { path };
    const document = isFile(mode) ? documents.get(blob) : undefined;
    if (isFile(mode) && !document) missing.push({ path, blob });
    return { path, content: document ?? { blob, doc: NO_DOC, length: 0 } };
  });
  const { listing, edits } = await layOut(update, catalog, from, changes);
  const record = shelf.saveRecord({ edits, missing });
  return shelf.save({ ...catalog, commits: { ...catalog.commits, [commit]: { listing, record } } });
}

const isFile = (mode: ChangedFile["mode"]): boolean => mode === "100644" || mode === "100755";

async function layOut({ shelf }: Update, { nextDoc }: Catalog, from: Derivation["from"], changes: readonly Change[]) {
  const files = from?.stored.files.with(changes);
  if (from && files && files.edits.length <= Math.min(MAX_EDITS, MAX_EDITED_SHARE * files.size)) {
    return { listing: from.listing, edits: files.edits };
  }
  const listing = shelf.newName("listing");
  await writeListing(shelf.pathOf(listing), files ? [...files.all()] : inGitOrder(changes), nextDoc);
  return { listing, edits: [] };
}

/** Only a malformed tree is out of order, or lists a path twice. */
function inGitOrder(changes: readonly Change[]): ListedFile[] {
  const files: ListedFile[] = [];
  for (const { path, content } of changes.toSorted((first, second) => comparePaths(first.path, second.path))) {
    if (!content || files.at(-1)?.path === path) continue;
    files.push({ path, blob: content.blob, doc: content.doc, length: content.length });
  }
  return files;
}

async function derivationOf(update: Update, catalog: Catalog, commit: string): Promise<Derivation> {
  const { shelf } = update;
  let nearest: { commit: string; listing: string; changed: ChangedFile[] } | undefined;
  const tried = new Set<string>();
  for (const candidate of shelf.commitsByUse(catalog)) {
    const listing = catalog.commits[candidate.commit]?.listing ?? "";
    if (tried.has(listing)) continue;
    tried.add(listing);
    const changed = await differences(update, candidate.commit, commit, nearest?.changed.length).catch(unlessLost);
    if (changed) nearest = { commit: candidate.commit, listing, changed };
    if (tried.size === MAX_CANDIDATES || (changed && changed.length <= NEAR_ENOUGH)) break;
  }
  const stored = nearest && shelf.load(catalog, nearest.commit);
  if (!nearest || !stored) return { changed: (await differences(update, undefined, commit)) ?? [] };
  const paths = new Set(nearest.changed.map(({ path }) => path));
  const again = stored.missing.filter(({ path }) => !paths.has(path));
  const changed = nearest.changed.concat(again.map((file) => ({ ...file, mode: "100644" })));
  return { from: { listing: nearest.listing, stored }, changed };
}

/** A mirror that was made anew may lack a commit that the index has. */
function unlessLost(error: unknown): undefined {
  if (!isErrorOfKind(error, "git")) throw error;
}

/** Undefined if there are more than `most`. */
async function differences({ repository, signal }: Update, from: string | undefined, to: string, most = Infinity) {
  const changed: ChangedFile[] = [];
  for await (const files of repository.changedFiles(from, to)) {
    signal.throwIfAborted();
    for (const file of files) changed.push(file);
    if (changed.length > most) return undefined;
  }
  return changed;
}
