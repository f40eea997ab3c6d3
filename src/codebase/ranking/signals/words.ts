import type { ScoredPath } from "../../index/lexical-view.js";
import { stressOf, type Term } from "../query.js";
import { relative, type Signal, saturated, sum } from "./signal.js";

/** The ticket's words anywhere in the file. */
export const words: Signal = ({ query: { terms }, leads, candidates }) => {
  const listed = (list: readonly ScoredPath[]): number[] => {
    const scores = new Map(list.map(({ path, score }) => [path, score]));
    const least = 0.9 * (list.at(-1)?.score ?? 0);
    return relative(candidates.map(({ path }) => scores.get(path) ?? least));
  };
  const usualLength = sum(candidates.map(({ text }) => text.length)) / candidates.length || 1;
  // A word that all the candidates hold cannot choose among them, however rare it is elsewhere.
  const choosing = terms.map(({ rarity }, id) =>
    rarity > 0 ? Math.log((candidates.length + 1) / (candidates.filter(({ counts }) => counts[id]).length + 0.5)) : 0,
  );
  const matches = (index: number, worth: (term: Term, id: number) => number): number[] => {
    const { counts, text } = candidates[index] ?? { counts: [], text: "" };
    return terms.map((term, id) => worth(term, id) * saturated(counts[id] ?? 0, text.length / usualLength));
  };
  const bm25 = (worth: (term: Term, id: number) => number) =>
    relative(candidates.map((_, index) => sum(matches(index, worth))));
  const often = (worth: (term: Term) => number) =>
    relative(
      candidates.map(({ counts, text }) =>
        sum(terms.map((term, id) => worth(term) * Math.log1p(((counts[id] ?? 0) * 20_000) / (text.length + 10_000)))),
      ),
    );
  const overall = (term: Term) => stressOf(term) * term.rarity;
  const inTitle = ({ title, rarity }: Term) => Math.min(title, 1) * rarity;
  return {
    features: {
      index: listed([...leads.byWords, ...leads.others].sort((first, second) => second.score - first.score)),
      indexTitle: listed(leads.byTitle),
      indexNames: listed(leads.byNames),
      title: bm25(inTitle),
      prose: bm25(({ title, prose, rarity }) => Math.log2(1 + title + prose) * rarity),
      code: bm25(({ code, rarity }) => Math.log2(1 + code) * rarity),
      choosing: bm25((term, id) => stressOf(term) * (choosing[id] ?? 0)),
      often: often(overall),
      oftenTitle: often(inTitle),
    },
    reason(index) {
      const best = matches(index, overall)
        .map((value, id) => ({ value, word: [...(terms[id]?.forms ?? [])][0] }))
        .filter(({ value }) => value > 0)
        .sort((first, second) => second.value - first.value)
        .slice(0, 4);
      return best.length > 0 ? `holds ${best.map(({ word }) => word).join(", ")}` : undefined;
    },
  };
};
