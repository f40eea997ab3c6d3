import type { ScoredPath } from "../../index/lexical-view.js";
import type { Candidate } from "../evidence.js";
import { stressOf } from "../query.js";
import { relative, type Signal, saturated, sum } from "./signal.js";

/** The ticket's words anywhere in the file. */
export const words: Signal = ({ query: { terms }, leads, candidates }) => {
  const listed = (list: readonly ScoredPath[]): number[] => {
    const scores = new Map(list.map(({ path, score }) => [path, score]));
    const least = 0.9 * (list.at(-1)?.score ?? 0);
    return relative(candidates.map(({ path }) => scores.get(path) ?? least));
  };
  const usualLength = sum(candidates.map(({ text }) => text.length)) / candidates.length || 1;
  const matches = ({ counts, text }: Candidate, worth: readonly number[]): number[] =>
    worth.map((each, term) => each * saturated(counts[term] ?? 0, text.length / usualLength));
  const overall = terms.map((term) => stressOf(term) * term.rarity);
  const inTitle = terms.map(({ title, rarity }) => Math.min(title, 1) * rarity);
  // A word that all the candidates hold cannot choose among them, however rare it is elsewhere.
  const holders = (term: number) => candidates.filter(({ counts }) => counts[term]).length;
  const choosing = overall.map((each, term) => each * Math.log((candidates.length + 1) / (holders(term) + 0.5)));
  return {
    features: {
      index: listed([...leads.byWords, ...leads.others].sort((first, second) => second.score - first.score)),
      indexTitle: listed(leads.byTitle),
      indexNames: listed(leads.byNames),
      choosing: relative(candidates.map((candidate) => sum(matches(candidate, choosing)))),
      covered: relative(candidates.map(({ counts }) => sum(inTitle.filter((_, term) => counts[term])))),
      rarest: relative(
        candidates.map(({ counts }) =>
          Math.max(0, ...choosing.map((each, term) => each * saturated(counts[term] ?? 0, 1))),
        ),
      ),
    },
    reason(index) {
      const candidate = candidates[index];
      const best = (candidate ? matches(candidate, overall) : [])
        .map((value, term) => ({ value, word: [...(terms[term]?.forms ?? [])][0] }))
        .filter(({ value }) => value > 0)
        .sort((first, second) => second.value - first.value)
        .slice(0, 4);
      return best.length > 0 ? `holds ${best.map(({ word }) => word).join(", ")}` : undefined;
    },
  };
};
