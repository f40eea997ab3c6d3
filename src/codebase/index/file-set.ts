import { comparePaths, type ListedFile, type Listing } from "./listing.js";
import type { Document } from "./segment.js";

const PATHS_AT_ONCE = 2048;

/** A path's new content, or without one its deletion. */
export interface Change {
  readonly path: string;
  readonly content?: Document;
}

export interface Edit extends Change {
  /** The number of the listing's file at that path. */
  readonly hides?: number;
}

/** What BM25 needs to know of the live files. The arrays are indexed by document. */
export interface Statistics {
  readonly copies: Uint32Array;
  readonly lengths: Uint32Array;
  readonly withTerms: number;
  readonly terms: number;
}

/** A tree's files: a listing that many trees share, and how this one differs from it. */
export class FileSet {
  readonly size: number;
  private readonly byPath: ReadonlyMap<string, Edit>;
  private readonly hidden = new Set<number>();
  /** In git's order. */
  private readonly added: ListedFile[] = [];
  /** Places in `added`. */
  private readonly addedByDoc = new Map<number, number[]>();
  private counted: Statistics | undefined;

  /** `edits` are in git's order. */
  constructor(
    readonly listing: Listing,
    readonly edits: readonly Edit[],
  ) {
    this.byPath = new Map(edits.map((edit) => [edit.path, edit]));
    for (const { path, content, hides } of edits) {
      if (hides !== undefined) this.hidden.add(hides);
      if (!content) continue;
      const places = this.addedByDoc.get(content.doc) ?? [];
      places.push(this.added.push({ ...content, path }) - 1);
      this.addedByDoc.set(content.doc, places);
    }
    this.size = listing.size - this.hidden.size + this.added.length;
  }

  with(changes: readonly Change[]): FileSet {
    const edits = new Map(this.byPath);
    for (const { path, content } of changes) {
      const hides = this.listing.indexOf(path);
      const listed = hides === undefined ? undefined : this.listing.fileAt(hides);
      if (listed?.blob === content?.blob && listed?.doc === content?.doc) edits.delete(path);
      else edits.set(path, { path, content, hides });
    }
    const sorted = [...edits.values()].sort((first, second) => comparePaths(first.path, second.path));
    return new FileSet(this.listing, sorted);
  }

  get(path: string): Document | undefined {
    const edit = this.byPath.get(path);
    if (edit) return edit.content;
    const index = this.listing.indexOf(path);
    return index === undefined ? undefined : this.listing.fileAt(index);
  }

  /** In git's order. */
  all(): Iterable<ListedFile> {
    return this.interleave(this.everyIndex(), (index) => this.listing.fileAt(index), this.added);
  }

  /** In git's order. */
  *paths(): Iterable<string> {
    const { listing, hidden, added } = this;
    let next = 0;
    for (let first = 0; first < listing.size; first += PATHS_AT_ONCE) {
      const end = Math.min(listing.size, first + PATHS_AT_ONCE);
      const listed = listing.pathsIn(first, end);
      const paths = hidden.size > 0 ? listed.filter((_, place) => !hidden.has(first + place)) : listed;
      const [before, last] = [next, listed.at(-1) ?? ""];
      for (; next < added.length && comparePaths((added[next] as ListedFile).path, last) <= 0; next++) {
        paths.push((added[next] as ListedFile).path);
      }
      yield* next > before ? paths.sort(comparePaths) : paths;
    }
    yield* added.slice(next).map(({ path }) => path);
  }

  /** In git's order, the files whose content is one of `docs`. A path is read only once it is reached. */
  located(docs: Iterable<number>): Iterable<Pick<ListedFile, "path" | "doc">> {
    const { listing } = this;
    const locate = (index: number) => ({ path: listing.pathAt(index), doc: listing.docAt(index) });
    const listed: number[] = [];
    const places: number[] = [];
    for (const doc of docs) {
      listing.collectCopies(doc, listed);
      for (const place of this.addedByDoc.get(doc) ?? []) places.push(place);
    }
    const added = Array.from(Uint32Array.from(places).sort(), (place) => this.added[place] as ListedFile);
    return this.interleave(Uint32Array.from(listed).sort(), locate, added);
  }

  statistics(): Statistics {
    this.counted ??= this.count();
    return this.counted;
  }

  private count(): Statistics {
    const { listing } = this;
    let { withTerms, terms } = listing;
    const shared = { copies: listing.copies.words(), lengths: listing.lengths.words(), withTerms, terms };
    if (this.edits.length === 0) return shared;
    const docCount = this.added.reduce((count, { doc }) => Math.max(count, doc + 1), shared.copies.length);
    const [copies, lengths] = [new Uint32Array(docCount), new Uint32Array(docCount)];
    copies.set(shared.copies);
    lengths.set(shared.lengths);
    const tally = (doc: number, step: 1 | -1) => {
      (copies[doc] as number) += step;
      withTerms += step * Math.sign(lengths[doc] as number);
      terms += step * (lengths[doc] as number);
    };
    for (const index of this.hidden) tally(listing.docAt(index), -1);
    for (const { doc, length } of this.added) {
      lengths[doc] = length;
      tally(doc, 1);
    }
    return { copies, lengths, withTerms, terms };
  }

  private *everyIndex(): Iterable<number> {
    for (let index = 0; index < this.listing.size; index++) yield index;
  }

  private *interleave<File extends { readonly path: string }>(
    indexes: Iterable<number>,
    fileAt: (index: number) => File,
    added: readonly File[],
  ): Iterable<File> {
    let next = 0;
    for (const index of indexes) {
      if (this.hidden.has(index)) continue;
      const file = fileAt(index);
      while (next < added.length && comparePaths((added[next] as File).path, file.path) < 0)
        yield added[next++] as File;
      yield file;
    }
    yield* added.slice(next);
  }
}
