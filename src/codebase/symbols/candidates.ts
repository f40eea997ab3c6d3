import type { LexicalView, Posting } from "../index/lexical-view.js";
import { termsOf } from "../index/terms.js";
import type { Capped } from "./symbols.js";

const AT_ONCE = 16;

/** The files that may hold `text`: those with its rarest terms. */
export function filesHolding(files: LexicalView, text: string): readonly Posting[] {
  const terms = termsOf(text);
  // For one word, the rarest term is the word itself, and its parts add nothing.
  if (terms[0] && /^\w+$/.test(text)) return files.filesWith(terms[0]);
  const [rarest, second] = [...new Set(terms)]
    .map((term) => ({ term, frequency: files.frequency(term) }))
    .sort((a, b) => a.frequency - b.frequency);
  if (!rarest) return [];
  const postings = files.filesWith(rarest.term);
  if (!second) return postings;
  const also = new Set(files.filesWith(second.term).map(({ path }) => path));
  return postings.filter(({ path }) => also.has(path));
}

/** What `look` finds in `paths`, in their order, until there is enough or `files` have been looked at. */
export async function collect<Item>(
  paths: readonly string[],
  most: { readonly items: number; readonly files: number },
  look: (path: string) => Promise<readonly Item[]>,
): Promise<Capped<Item>> {
  let items: Item[] = [];
  const chosen = paths.slice(0, most.files);
  for (let start = 0; start < chosen.length && items.length <= most.items; start += AT_ONCE) {
    items = items.concat(...(await Promise.all(chosen.slice(start, start + AT_ONCE).map(look))));
  }
  return { items: items.slice(0, most.items), partial: items.length > most.items || paths.length > chosen.length };
}
