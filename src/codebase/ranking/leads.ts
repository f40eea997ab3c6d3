import type { Codebase } from "../codebase.js";
import type { PastCommit } from "../history/history.js";
import type { LexicalView, ScoredPath } from "../index/lexical-view.js";
import { type FileKind, kindOf, kindsWanted, subjectOf } from "./file-kind.js";
import { type Place, resolvePlace } from "./places.js";
import { type Mentions, type Query, rootsOf, stressOf } from "./query.js";
import type { Scanner } from "./scanner.js";
import { type SimilarCommit, similarCommits, votesOf } from "./similar-commits.js";
import { hashOfName, isFiller, wordsOf } from "./words.js";

export interface Located {
  readonly path: string;
  readonly place: Place;
  readonly certainty: number;
}

/** What can be learnt without reading a file. Each list is best first. */
export interface Leads {
  readonly wanted: ReadonlySet<FileKind>;
  readonly byWords: readonly ScoredPath[];
  readonly byTitle: readonly ScoredPath[];
  readonly byNames: readonly ScoredPath[];
  readonly byFileName: readonly ScoredPath[];
  readonly byCommits: readonly ScoredPath[];
  /** Files of the kinds that are not wanted. */
  readonly others: readonly ScoredPath[];
  readonly tests: readonly ScoredPath[];
  readonly docs: readonly ScoredPath[];
  readonly located: readonly Located[];
  readonly commits: readonly PastCommit[];
  /** Every commit whose message holds a term. */
  readonly similar: readonly SimilarCommit[];
}

const [SLASH, DOT] = [47, 46];
const LISTED = 100;
const MOST_INDEX_TERMS = 80;

export async function findLeads({ files, history }: Codebase, query: Query, scanner: Scanner): Promise<Leads> {
  const loading = history.commits();
  const wanted = kindsWanted(query.title);
  const accept = (path: string) => wanted.has(kindOf(path));
  const rank = (terms: ReadonlyMap<string, number>) => files.rank(terms, { limit: LISTED, accept });
  const commits = await loading;
  const everything = indexTerms(query, stressOf);
  const others = files.rank(everything, { limit: 40, accept: (path) => kindOf(path) !== "source" });
  const tests = others.filter(({ path }) => kindOf(path) === "test").slice(0, 10);
  const named = filesNamed(files, [
    ...query.names.keys(),
    ...query.terms.flatMap((term) => [...rootsOf(term), ...rootsOf(term).map((root) => `${root}s`)]),
    ...query.places.flatMap(({ segments }) => segments.at(-1)?.replace(/\..*/, "") ?? []),
    ...tests.map(({ path }) => subjectOf(path)),
  ]);
  const similar = similarCommits(commits, query, scanner);
  const voted = Array.from(votesOf(similar), ([path, score]) => ({ path, score }));
  const worth = query.terms.map((term) => stressOf(term) * term.rarity);
  const byFileName = [...new Set([...named.values()].flat())].filter(accept).map((path) => ({
    path,
    score: scanner.termsIn(path.replace(/\.\w+$/, "")).reduce((sum, term) => sum + (worth[term] ?? 0), 0),
  }));
  return {
    wanted,
    byWords: rank(everything),
    byTitle: rank(indexTerms(query, ({ title }) => Math.min(title, 1))),
    byNames: rank(nameTerms(query)),
    byFileName: bestFirst(byFileName),
    byCommits: bestFirst(voted.filter(({ path }) => accept(path) && files.file(path))),
    others: others.filter(({ path }) => !accept(path)),
    tests,
    docs: others.filter(({ path }) => kindOf(path) === "docs"),
    located: query.places.flatMap((place) => {
      const paths = named.get(hashOfName(place.segments.at(-1)?.replace(/\..*/, "") ?? "")) ?? [];
      return resolvePlace(place, paths).map((found) => ({ ...found, place }));
    }),
    commits,
    similar,
  };
}

export const bestFirst = (scored: readonly ScoredPath[]): ScoredPath[] =>
  scored.toSorted((first, second) => second.score - first.score).slice(0, LISTED);

/** The query as the index spells it, cut to the terms that tell most. */
function indexTerms(query: Query, stress: (mentions: Mentions) => number): Map<string, number> {
  const words = query.terms.flatMap((term) =>
    [...new Set([...term.forms, ...rootsOf(term)])].map((form) => ({
      form,
      weight: stress(term) * (term.forms.has(form) && !isFiller(form) ? 1 : 0.5),
      rarity: term.rarity,
    })),
  );
  const compounds = [...query.names.values()]
    .filter(({ written }) => wordsOf(written).length > 1)
    .map((name) => ({ form: name.written.toLowerCase(), weight: stress(name), rarity: name.rarity }));
  return mostTelling([...words, ...compounds]);
}

function nameTerms({ names }: Query): Map<string, number> {
  const marked = [...names.values()].filter((name) => name.marked);
  return mostTelling(marked.map((name) => ({ ...name, form: name.written.toLowerCase(), weight: stressOf(name) })));
}

function mostTelling(terms: readonly { form: string; weight: number; rarity: number }[]): Map<string, number> {
  const telling = terms.filter(({ weight, rarity }) => weight * rarity > 0);
  telling.sort((first, second) => second.weight * second.rarity - first.weight * first.rarity);
  return new Map(telling.slice(0, MOST_INDEX_TERMS).map(({ form, weight }) => [form, weight]));
}

/** By the hash of each name, the files that bear it. One pass, which allocates nothing for the other paths. */
function filesNamed(files: LexicalView, names: readonly string[]): Map<number, string[]> {
  const found = new Map(names.filter((name) => name.length > 1).map((name) => [hashOfName(name), [] as string[]]));
  const forFolder = new Set(["__init__", "index", "mod"].map((name) => hashOfName(name)));
  for (const path of files.paths()) {
    let start = path.length;
    let end = start;
    for (; start > 0 && path.charCodeAt(start - 1) !== SLASH; start--)
      if (path.charCodeAt(start - 1) === DOT && start > 1 && path.charCodeAt(start - 2) !== SLASH) end = start - 1;
    const hash = hashOfName(path, start, end);
    found.get(hash)?.push(path);
    if (start > 1 && forFolder.has(hash)) {
      found.get(hashOfName(path, path.lastIndexOf("/", start - 2) + 1, start - 1))?.push(path);
    }
  }
  return found;
}
