import { lineAt } from "../../line-window.js";
import { type Query, stressOf } from "../query.js";
import type { Passage, Reading } from "../reading.js";
import { greatest, relative, type Signal, saturated } from "./signal.js";

const USUAL_LENGTH = 1200;
const NEAR = 600;

function passageScore({ counts, length }: Passage, worth: readonly number[]): number {
  let score = 0;
  for (const [term, count] of counts) score += (worth[term] ?? 0) * saturated(count, length / USUAL_LENGTH, 0.5);
  return score;
}

/** The most that the distinct terms within `width` characters are worth. */
function densest({ seen, offsets }: Reading, worth: readonly number[], width: number): number {
  const inside = new Uint16Array(worth.length);
  let [best, total, first] = [0, 0, 0];
  for (let last = 0; last < seen.length; last++) {
    const entering = seen[last] as number;
    if ((inside[entering] as number)++ === 0) total += worth[entering] as number;
    while ((offsets[last] as number) - (offsets[first] as number) > width) {
      const leaving = seen[first++] as number;
      if (--(inside[leaving] as number) === 0) total -= worth[leaving] as number;
    }
    if (total > best) best = total;
  }
  return best;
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
  const best = (worth: readonly number[]) =>
    relative(
      candidates.map(({ passages }) => passages.reduce((most, each) => Math.max(most, passageScore(each, worth)), 0)),
    );
  const inTitle = terms.map(({ title, rarity }) => Math.min(title, 1) * rarity);
  const inProse = terms.map(({ title, prose, rarity }) => Math.log2(1 + 2 * title + prose) * rarity);
  return {
    features: {
      best: best(overall),
      bestTitle: best(inTitle),
      close: relative(candidates.map((candidate) => densest(candidate, inProse, NEAR))),
    },
    reason(index) {
      const { passages = [], text = "" } = candidates[index] ?? {};
      const passage = greatest(passages, (each) => passageScore(each, overall));
      if (!passage?.heading) return undefined;
      return `best match in ${passage.heading.name}, line ${lineAt(text, passage.heading.offset)}`;
    },
  };
};
