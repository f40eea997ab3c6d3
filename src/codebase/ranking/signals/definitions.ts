import type { Candidate } from "../evidence.js";
import { type Name, type Query, stressOf } from "../query.js";
import { keyOfName } from "../words.js";
import { relative, type Signal, saturated, sum } from "./signal.js";

interface Defined {
  readonly name: Name;
  readonly isType: boolean;
  /** The file also defines what the ticket puts before the name's dot. */
  readonly qualified: boolean;
}

/** The file defines what the ticket names, or things that are named in the ticket's words. */
export const definitions: Signal = ({ query, scanner, candidates }) => {
  const defined = candidates.map((candidate) => definedBy(candidate, query));
  const definers = new Map<Name, number>();
  for (const { name } of defined.flat()) definers.set(name, (definers.get(name) ?? 0) + 1);
  const worth = ({ name }: Defined) => ((name.marked ? 1 : 0.3) * (1 + name.rarity)) / (definers.get(name) ?? 1);
  const total = (stress: (found: Defined) => number, floor: number) =>
    relative(
      defined.map((all) => sum(all.map((found) => worth(found) * stress(found)))),
      floor,
    );

  const headingTerms = candidates.map(({ headings }) => headings.map(({ name }) => scanner.termsIn(name)));
  const inHeadings = (termWorth: readonly number[]) =>
    relative(
      headingTerms.map((headings) => {
        const counts = new Map<number, number>();
        for (const term of headings.flat()) counts.set(term, (counts.get(term) ?? 0) + 1);
        return sum(Array.from(counts, ([id, count]) => (termWorth[id] ?? 0) * saturated(count, headings.length / 50)));
      }),
    );
  const overall = query.terms.map((term) => stressOf(term) * term.rarity);
  const bestHeading = headingTerms.map((headings) =>
    headings.reduce((best, terms) => Math.max(best, sum(terms.map((term) => overall[term] ?? 0))), 0),
  );
  return {
    features: {
      inTitle: total(({ name }) => Math.min(name.title, 1), 4),
      inProse: total(({ name }) => Math.log2(1 + name.prose), 6),
      inCode: total(({ name }) => Math.log2(1 + name.code), 6),
      types: total(({ name, isType }) => (isType ? stressOf(name) : 0), 8),
      qualified: total(({ name, qualified }) => (qualified ? stressOf(name) : 0), 4),
      words: inHeadings(overall),
      titleWords: inHeadings(query.terms.map(({ title, rarity }) => Math.min(title, 1) * rarity)),
      bestName: relative(bestHeading),
    },
    reason(index) {
      const strength = (found: Defined) => worth(found) * stressOf(found.name);
      const best = defined[index]?.toSorted((first, second) => strength(second) - strength(first)) ?? [];
      const names = best.filter(({ name }) => name.marked || name.title).map(({ name }) => name.written);
      return names.length > 0 ? `defines ${names.slice(0, 3).join(", ")}` : undefined;
    },
  };
};

function definedBy({ headings }: Candidate, { names }: Query): Defined[] {
  const own = new Map<string, boolean>();
  for (const { name, isType } of headings) {
    const key = keyOfName(name);
    if (names.has(key)) own.set(key, isType || (own.get(key) ?? false));
  }
  return [...own].flatMap(([key, isType]) => {
    const name = names.get(key);
    return name ? { name, isType, qualified: [...name.owners].some((owner) => own.get(owner)) } : [];
  });
}
