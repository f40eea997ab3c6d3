import { lineAt } from "../../line-window.js";
import { type Query, stressOf } from "../query.js";
import type { Passage, Reading } from "../reading.js";
import { greatest, relative, type Signal, saturated, sum } from "./signal.js";

const USUAL_LENGTH = 1200;

function passageScore({ counts, length }: Passage, worth: readonly number[]): number {
  let score = 0;
  for (const [term, count] of counts) score += (worth[term] ?? 0) * saturated(count, length / USUAL_LENGTH, 0.5);
  return score;
}

/** Those that share most with the query come first. */
export function closestPassages({ passages }: Reading, { terms }: Query): Passage[] {
  const worth = terms.map((term) => stressOf(term) * term.rarity);
  return passages
    .map((passage) => ({ passage, score: passageScore(passage, worth) }))
    .filter(({ score }) => score > 0)
    .sort((first, second) => second.score - first.score)
    .map(({ passage }) => passage);
}

/** The ticket's words close together, in one function. */
export const passages: Signal = ({ query: { terms }, candidates }) => {
  const overall = terms.map((term) => stressOf(term) * term.rarity);
  const best = (worth: readonly number[]): number[][] =>
    candidates.map(({ passages }) =>
      passages
        .map((passage) => passageScore(passage, worth))
        .sort((first, second) => second - first)
        .slice(0, 4),
    );
  const byAll = best(overall);
  const byTitle = best(terms.map(({ title, rarity }) => Math.min(title, 1) * rarity));
  const first = (scores: readonly number[][]) => relative(scores.map(([score = 0]) => score));
  return {
    features: {
      best: first(byAll),
      bestTitle: first(byTitle),
      several: relative(byAll.map(sum)),
    },
    reason(index) {
      const { passages = [], text = "" } = candidates[index] ?? {};
      const passage = greatest(passages, (each) => passageScore(each, overall));
      if (!passage?.heading) return undefined;
      return `best match in ${passage.heading.name}, line ${lineAt(text, passage.heading.offset)}`;
    },
  };
};
