import type { PastCommit } from "../history/history.js";
import { isTelling, type Query, stressOf } from "./query.js";
import type { Scanner } from "./scanner.js";

export interface SimilarCommit {
  readonly commit: PastCommit;
  readonly score: number;
  /** The query's terms in its message. */
  readonly held: readonly number[];
}

const VOTERS = 40;
const MESSAGE_READ = 240;

/** BM25 over messages, best first. A word's rarity is that among messages, where `fix` and `add` say nothing. */
export function similarCommits(commits: readonly PastCommit[], { terms }: Query, scanner: Scanner): SimilarCommit[] {
  const holders = new Uint32Array(terms.length);
  const read = commits.map((commit) => {
    const message = commit.message.slice(0, MESSAGE_READ);
    const held = scanner.termsIn(message);
    for (const term of held) holders[term] = (holders[term] ?? 0) + 1;
    return { commit, held, length: message.length };
  });
  const worth = terms.map((term, id) =>
    isTelling(term) ? stressOf(term) * Math.log((commits.length + 1) / ((holders[id] ?? 0) + 0.5)) : 0,
  );
  return read
    .map(({ commit, held, length }) => ({
      commit,
      held,
      score: held.reduce((sum, term) => sum + (worth[term] ?? 0), 0) / (0.75 + (0.25 * length) / 80),
    }))
    .filter(({ score }) => score > 0)
    .sort((first, second) => second.score - first.score);
}

/** Shares each commit's score among its files. The best commits count far more than the rest. */
export function votesOf(similar: readonly SimilarCommit[]): Map<string, number> {
  const votes = new Map<string, number>();
  const best = similar[0]?.score ?? 1;
  for (const { commit, score } of similar.slice(0, VOTERS)) {
    const vote = (score / best) ** 3 / Math.sqrt(Math.max(2, commit.paths.length));
    for (const path of commit.paths.slice(0, 30)) votes.set(path, (votes.get(path) ?? 0) + vote);
  }
  return votes;
}
