import type { Candidate } from "../evidence.js";
import { type Name, type Query, stressOf } from "../query.js";
import { keyOfName } from "../words.js";
import { relative, type Signal, sum } from "./signal.js";

interface Defined {
  readonly name: Name;
  readonly isType: boolean;
  /** In the same letter case. */
  readonly exact: boolean;
}

/** The file defines what the ticket names, or something that is named in the ticket's words. */
export const definitions: Signal = ({ query, scanner, candidates }) => {
  const defined = candidates.map((candidate) => definedBy(candidate, query));
  const definers = new Map<Name, number>();
  for (const { name } of defined.flat()) definers.set(name, (definers.get(name) ?? 0) + 1);
  const worth = ({ name, exact }: Defined) =>
    ((name.marked ? 1 : 0.3) * (exact ? 1 : 0.5) * (1 + name.rarity)) / (definers.get(name) ?? 1);
  const strength = (found: Defined) => worth(found) * stressOf(found.name);
  const total = (stress: (found: Defined) => number, floor: number) =>
    relative(
      defined.map((all) => sum(all.map((found) => worth(found) * stress(found)))),
      floor,
    );

  const termWorth = query.terms.map((term) => stressOf(term) * term.rarity);
  const nameWorth = (name: string) => sum(scanner.termsIn(name).map((term) => termWorth[term] ?? 0));
  return {
    features: {
      inTitle: total(({ name }) => Math.min(name.title, 1), 4),
      inProse: total(({ name }) => Math.log2(1 + name.prose), 6),
      types: total(({ name, isType }) => (isType ? stressOf(name) : 0), 8),
      strongest: relative(
        defined.map((all) => Math.max(0, ...all.map((found) => (found.exact ? strength(found) : 0)))),
        10,
      ),
      likeWords: relative(
        candidates.map(({ headings }) => headings.reduce((best, { name }) => Math.max(best, nameWorth(name)), 0)),
      ),
    },
    reason(index) {
      const best = defined[index]?.toSorted((first, second) => strength(second) - strength(first)) ?? [];
      const names = best
        .filter(({ name, exact }) => exact && (name.marked || name.title))
        .map(({ name }) => name.written);
      return names.length > 0 ? `defines ${names.slice(0, 3).join(", ")}` : undefined;
    },
  };
};

function definedBy({ headings }: Candidate, { names }: Query): Defined[] {
  const own = new Map<Name, Defined>();
  for (const { name: written, isType } of headings) {
    const name = names.get(keyOfName(written));
    if (name && !own.get(name)?.exact) own.set(name, { name, isType, exact: written === name.written });
  }
  return [...own.values()];
}
