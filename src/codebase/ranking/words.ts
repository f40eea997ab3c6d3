/** English, and the words that tickets of every project share. */
const FILLER: ReadonlySet<string> = new Set(
  `a about above actual actually additional after again also although always am an and another any anything are as at
  be because been before behavior behaviour being below between both bug but by can cannot could currently describe
  description did didn do does doesn doing don done each eg either etc even example expect expected fine fix fixed
  fixes following for found from get gets getting gives got had happen happens has have having he hello here hi how
  however http https i ie if in instead into is isn issue it its just know last like ll look looks make makes may maybe
  me might modified more most much must my need needs no not note now of on one only or other our out output please
  possible pr probably problem propose really reproduce result results same see seem seems should similar since so some
  something steps still such sure than thank thanks that the their them then there these they thing think this those
  though through to too tried try trying two us use used uses using ve very want was way we well were what when where
  whether which while who why will with without won work working works would www you your`.split(/\s+/),
);

export const isFiller = (word: string): boolean => word.length < 2 || FILLER.has(word) || /^\d+$/.test(word);

/** In lower case, with identifiers taken apart as the index does: `parseHTTPDate2` gives `parse`, `http` and `date2`. */
export function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = wordEnd(text, start);
    if (end > start) words.push(text.slice(start, end).toLowerCase());
    start = Math.max(end, start + 1);
  }
  return words;
}

/** The same for `get_item`, `getItem` and `get-item`. */
export const keyOfName = (name: string): string => name.toLowerCase().replace(/[_$-]/g, "");

/** Crude, but it unites `pickle`, `pickles`, `pickled` and `pickling`. It leaves the first three letters alone. */
export function stemOf(word: string): string {
  if (word.length < 4) return word;
  const singular = word.replace(/(?<=...)ies$/, "y").replace(/(?<=..[^siu])s$/, "");
  const plain = singular.replace(/(?<=...)(?:ing|ed)$|(?<=....)(?:er|or|ion|able|ly)$/, "");
  return plain.replace(/(?<=...)e$/, "").replace(/(?<=..([^aeiou]))\1$/, "");
}

/** Beyond ASCII, the blocks that are mostly letters count as lower case. */
const isLower = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 0xc0 && (code < 0x2000 || (code >= 0xac00 && code < 0xd800)));
const isUpper = (code: number): boolean => code >= 65 && code <= 90;
const isDigit = (code: number): boolean => code >= 48 && code <= 57;
/** Chinese and Japanese put no space between words. */
export const isUnspaced = (code: number): boolean => code >= 0x3040 && code < 0xa000;

/** Where the word that starts at `start` ends, or `start` if none does. */
export function wordEnd(text: string, start: number): number {
  const { length } = text;
  let end = start;
  while (end < length && isUpper(text.charCodeAt(end))) end++;
  if (end - start > 1 && end < length && isLower(text.charCodeAt(end))) return end - 1;
  for (; end < length; end++) {
    const code = text.charCodeAt(end);
    if (!isLower(code) && !isDigit(code)) return end === start && isUnspaced(code) ? end + 1 : end;
  }
  return end;
}

/** A hash of `keyOfName` of a stretch of text, made without copying it. */
export function hashOfName(text: string, start = 0, end = text.length): number {
  let hash = 7;
  for (let at = start; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code !== 95 && code !== 45 && code !== 36) hash = Math.imul(hash ^ (code | 32), 16777619);
  }
  return hash >> 1;
}
