import { oneLine } from "../../../domain/text.js";
import { type Phrase, QUOTE_WORDS } from "../phrases.js";
import { greatest, relative, type Signal, sum } from "./signal.js";

/** The ticket's words in the ticket's order: a compound name, an error message, or lines of the file itself. */
export const quotes: Signal = ({ query: { terms, lines }, candidates }) => {
  const holders = new Map<Phrase, number>();
  for (const { phrases } of candidates) {
    for (const phrase of phrases.keys()) holders.set(phrase, (holders.get(phrase) ?? 0) + 1);
  }
  const rarity = (phrase: Phrase) => Math.log((candidates.length + 1) / (holders.get(phrase) ?? 1));
  const telling = (phrase: Phrase) => sum(phrase.terms.map((term) => terms[term]?.rarity ?? 0));
  const isQuote = (phrase: Phrase) => phrase.terms.length === QUOTE_WORDS;
  const quoted = (phrase: Phrase) => (isQuote(phrase) ? 1 / (holders.get(phrase) ?? 1) : 0);
  const total = (worth: (phrase: Phrase, count: number) => number) =>
    candidates.map(({ phrases }) => sum(Array.from(phrases, ([phrase, count]) => worth(phrase, count))));
  const pair = (phrase: Phrase, count: number) =>
    isQuote(phrase) ? 0 : rarity(phrase) * Math.sqrt(telling(phrase)) * (1 + Math.log(count) / 2);
  const isError = ({ line }: Phrase) => /error|exception|warning|panic/i.test(lines[line] ?? "");
  return {
    features: {
      pairs: relative(total(pair), 10),
      titlePairs: relative(
        total((phrase, count) => (phrase.line === 0 ? pair(phrase, count) : 0)),
        8,
      ),
      lines: relative(total(quoted).map(Math.log1p), 2),
      errors: relative(total((phrase) => (isError(phrase) ? quoted(phrase) : 0)).map(Math.log1p), 1),
    },
    reason(index) {
      const phrases = [...(candidates[index]?.phrases.keys() ?? [])];
      const best = greatest(phrases, (phrase) => (quoted(phrase) >= 0.5 ? telling(phrase) : 0));
      const first = best && phrases.find((phrase) => isQuote(phrase) && phrase.line === best.line);
      return first && `holds the text "${oneLine(lines[first.line]?.slice(first.offset) ?? "", 50)}"`;
    },
  };
};
