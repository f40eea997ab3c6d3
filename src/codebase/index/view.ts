import { createHash } from "node:crypto";
import type { FileChange } from "../../domain/change.js";
import type { Repository } from "../../ports/git.js";
import { bestFirst } from "./best-first.js";
import { Bm25, ScoringMemo } from "./bm25.js";
import type { Change, FileSet } from "./file-set.js";
import { Inverter } from "./inverter.js";
import type { LexicalView, ScoredPath } from "./lexical-view.js";
import { NO_DOC } from "./listing.js";
import type { PostingList } from "./posting-list.js";
import { bytesOf } from "./sealed-file.js";
import { segmentInMemory, type TermSource } from "./segment.js";
import { hashOf } from "./term-hash.js";

const SHA1_DIGITS = 40;

/** One tree as the index holds it. */
export interface Snapshot {
  readonly files: FileSet;
  /** In order of their documents. */
  readonly segments: readonly TermSource[];
  /** No segment holds a document from this one on. */
  readonly nextDoc: number;
  readonly memo?: ScoringMemo;
}

interface Origin {
  readonly repository: Pick<Repository, "readBlob">;
  readonly commit: string;
}

/** `unsaved` holds, by blob, the contents that the repository does not have. */
export function viewOf(snapshot: Snapshot, origin: Origin, unsaved = new Map<string, Buffer>()): LexicalView {
  const { files, segments, memo = new ScoringMemo() } = snapshot;

  /** They include documents that no file of this tree has. */
  function postingsOf(term: string): PostingList[] {
    const hash = hashOf(term);
    return segments.flatMap((segment) => segment.postingsOf(hash) ?? []);
  }

  const bm25 = () => new Bm25(files.statistics(), postingsOf, memo);

  return {
    fileCount: files.size,
    paths: () => files.paths(),
    file(path) {
      const file = files.get(path);
      return file && { path, blob: file.blob, length: file.length };
    },
    async read(path) {
      const file = files.get(path);
      return file && (unsaved.get(file.blob) ?? origin.repository.readBlob(file.blob));
    },
    filesWith(term) {
      const countOf = new Map<number, number>();
      for (const list of postingsOf(term)) list.addCounts(countOf);
      return Array.from(files.located(countOf.keys()), ({ path, doc }) => ({ path, count: countOf.get(doc) ?? 0 }));
    },
    frequency: (term) => bm25().frequency(term),
    rank(terms, { limit, accept }) {
      const best: ScoredPath[] = [];
      for (const { score, docs } of bestFirst(bm25().scores(terms), files.statistics().copies)) {
        for (const { path } of files.located(docs)) {
          if ((accept?.(path) ?? true) && best.push({ path, score }) >= limit) return best.slice(0, limit);
        }
      }
      return best;
    },
    withChanges(changes) {
      const contents = new Map(unsaved);
      const format = origin.commit.length === SHA1_DIGITS ? "sha1" : "sha256";
      const changed = applied(snapshot, changes, (content) => {
        const blob = createHash(format).update(`blob ${content.length}\0`).update(content).digest("hex");
        contents.set(blob, content);
        return blob;
      });
      return viewOf(changed, origin, contents);
    },
  };
}

function applied(snapshot: Snapshot, changes: readonly FileChange[], keep: (content: Buffer) => string): Snapshot {
  if (changes.length === 0) return snapshot;
  const { files, segments, nextDoc } = snapshot;
  const isFile = (change: FileChange) => "mode" in change && change.mode.startsWith("100");
  const texts = changes.map((change) => ("mode" in change && isFile(change) ? bytesOf(change.content) : Buffer.of()));
  const { run, lengths } = new Inverter().invert(texts, nextDoc);
  const edits = changes.map((change, index): Change => {
    if ("deleted" in change || change.mode === "160000") return { path: change.path };
    const doc = isFile(change) ? nextDoc + index : NO_DOC;
    return { path: change.path, content: { blob: keep(bytesOf(change.content)), doc, length: lengths[index] ?? 0 } };
  });
  return { files: files.with(edits), segments: [...segments, segmentInMemory(run)], nextDoc: nextDoc + changes.length };
}
