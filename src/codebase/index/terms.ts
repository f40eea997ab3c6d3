/** A word this long is data, such as base64, and has no terms. */
export const TOO_LONG = 256;

// These scripts put no space between words.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u30fc`;
const WORD = new RegExp(
  String.raw`([${UNSPACED}]{1,${TOO_LONG}})|[[\p{L}\p{M}\p{N}_]--[${UNSPACED}]]{1,${TOO_LONG}}`,
  "gv",
);
const PART_BOUNDARY = /_+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;

/**
 * The terms of a text, in order and with repeats: each word in lower case, then its snake and camel parts of two or
 * more characters. A run of Chinese or Japanese has each pair of characters as its parts.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  let dataEnd = -1;
  for (const { 0: found, 1: unspaced, index } of text.matchAll(WORD)) {
    if (!unspaced && (found.length >= TOO_LONG || index === dataEnd)) {
      dataEnd = index + found.length;
      continue;
    }
    const word = found.normalize("NFC");
    terms.push(word.toLowerCase());
    for (const part of unspaced ? pairsOf(word) : partsOf(word)) {
      if (part.length > 1 && part.length < word.length) terms.push(part.toLowerCase());
    }
  }
  return terms;
}

const partsOf = (word: string): string[] => (/^\d/.test(word) ? [] : word.split(PART_BOUNDARY));

function pairsOf(word: string): string[] {
  const characters = Array.from(word);
  return characters.slice(1).map((character, index) => characters[index] + character);
}
