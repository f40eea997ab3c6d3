import type { Codebase } from "../codebase.js";
import type { PastCommit } from "../history/history.js";
import type { ScoredPath } from "../index/lexical-view.js";
import { bestFirst, findLeads, type Leads } from "./leads.js";
import { Phrases } from "./phrases.js";
import { type Query, readQuery } from "./query.js";
import { type Reading, readFile } from "./reading.js";
import { Scanner } from "./scanner.js";

/** `age` counts the commits since. */
type Change = Pick<PastCommit, "id" | "paths"> & { readonly age: number };

export interface Candidate extends Reading {
  readonly path: string;
  /** Newest first. */
  readonly changes: readonly Change[];
}

/** All that the signals judge by. */
export interface Evidence {
  readonly query: Query;
  readonly scanner: Scanner;
  readonly leads: Leads;
  /** In the order of the leads. */
  readonly candidates: readonly Candidate[];
  /** Known for the matching tests too. */
  changesOf(path: string): readonly Change[];
}

/** These bound the cost of a search, whatever the size of the repository. */
const MOST_CANDIDATES = 30;
const FEWEST_CANDIDATES = 12;
const MOST_TERMS_READ = 300_000;
const LONGEST_FILE_IN_TERMS = 60_000;
const OF_OTHER_KINDS = 2;
/** A commit with more files is a sweep, and says nothing of any one. */
const LARGEST_FOCUSED_COMMIT = 12;

export async function gatherEvidence(codebase: Codebase, text: string): Promise<Evidence> {
  const { files } = codebase;
  const query = readQuery(text, files);
  const scanner = new Scanner(query);
  const leads = await findLeads(codebase, query, scanner);
  const reader = { scanner, phrases: new Phrases(query, scanner), termCount: query.terms.length };
  let room = MOST_TERMS_READ;
  const chosen = likeliest(leads).filter((path, rank) => {
    const length = files.file(path)?.length ?? 0;
    room -= Math.min(length, LONGEST_FILE_IN_TERMS);
    return length > 0 && (room >= 0 || rank < FEWEST_CANDIDATES);
  });
  const changes = new Map([...chosen, ...leads.tests.map(({ path }) => path)].map((path) => [path, [] as Change[]]));
  for (const [age, { id, paths }] of leads.commits.entries()) {
    if (paths.length <= LARGEST_FOCUSED_COMMIT) for (const path of paths) changes.get(path)?.push({ id, paths, age });
  }
  const changesOf = (path: string) => changes.get(path) ?? [];
  const candidates = await Promise.all(
    chosen.map(async (path) => ({ path, changes: changesOf(path), ...readFile(path, await files.read(path), reader) })),
  );
  return { query, scanner, leads, candidates, changesOf };
}

/** Merges the lists of leads by rank, since their scores have nothing in common. */
function likeliest(leads: Leads): string[] {
  const located = bestFirst(
    leads.located.map(({ path, place, certainty }) => ({
      path,
      score: certainty * (place.extension ? 2 : 1) * (1 + 1 / (1 + (place.depth ?? 0))),
    })),
  );
  const lists: readonly (readonly [readonly ScoredPath[], number])[] = [
    [leads.byWords, 2],
    [leads.byTitle, 1],
    [leads.byNames, 0.7],
    [leads.byCommits, 1],
    [leads.byFileName, 0.7],
    [located.filter(({ score }) => score > 0.6), 1],
    [leads.others.slice(0, OF_OTHER_KINDS), 0.8],
  ];
  const votes = new Map<string, number>();
  for (const [list, weight] of lists) {
    for (const [rank, path] of [...new Set(list.map(({ path }) => path))].entries()) {
      votes.set(path, (votes.get(path) ?? 0) + weight / (5 + rank));
    }
  }
  return bestFirst(Array.from(votes, ([path, score]) => ({ path, score })))
    .slice(0, MOST_CANDIDATES)
    .map(({ path }) => path);
}
