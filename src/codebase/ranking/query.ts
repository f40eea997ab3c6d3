import { clipMiddle, head } from "../../domain/text.js";
import type { LexicalView } from "../index/lexical-view.js";
import { termsOf } from "../index/terms.js";
import { type Place, placesIn } from "./places.js";
import { isFiller, isUnspaced, keyOfName, stemOf, wordsOf } from "./words.js";

/** How often a text holds something, by where. */
export interface Mentions {
  title: number;
  prose: number;
  code: number;
}

/** All the forms of one word. */
export interface Term extends Mentions {
  readonly stem: string;
  readonly forms: Set<string>;
  /** It is part of a longer name, as `since` is of `If-Modified-Since`, and so is not filler. */
  joined: boolean;
  /** Inverse document frequency in the repository. Zero for filler, and for what no file holds. */
  rarity: number;
}

/** An identifier, which may be a plain word. */
export interface Name extends Mentions {
  readonly written: string;
  /** Somewhere it is written as only code is: in back quotes, called, after a dot or in mixed case. */
  marked: boolean;
  rarity: number;
}

export interface Query {
  readonly title: string;
  /** Without a template's comments and headings. The title is first. */
  readonly lines: readonly string[];
  readonly terms: readonly Term[];
  /** By `keyOfName`. */
  readonly names: ReadonlyMap<string, Name>;
  readonly places: readonly Place[];
}

const LONGEST_TEXT = 16_000;
const LONGEST_TITLE = 300;
const MOST_TERMS = 400;
const MOST_NAMES = 400;
const IDENTIFIER = /[\p{L}_][\p{L}\d_]*/gu;
const TEMPLATE_HEADING = /^\s*(?:#{1,6} [\w /'?-]{1,40}|\*\*[\w /'?:-]{1,40}\*\*:?)\s*$/;
/** One line of a list of what is installed. */
const VERSION = /^[\s*-]{0,20}[\w. -]{1,30}(?::|==| )\s{0,30}v?\d+\.\d+[\w.+-]{0,30}\s*$/;
/** Where the reporter keeps a file says nothing; its last folder and its name may. */
const OUTER_FOLDERS =
  /(?<![\w.~:/\\-])(?:https?:\/|[A-Z]:|~)?(?:[/\\][\w.@+-]{1,60}){1,20}(?=[/\\][\w.-]{1,60}[/\\][\w.-])/g;
const CODE_LINE = /^\s*(?:>>>|\$ |In \[|Out\[|File |at |import |from \S+ import|class |def )|[=;{}]\s*$| = |^\s{4}|^\t/;

/** One number for how much a text stresses something. Repeats count less and less. */
export const stressOf = ({ title, prose, code }: Mentions): number =>
  2 * Math.min(title, 1) + Math.log2(1 + title + prose + code / 2);

/** Reads a ticket, or a few words. The first line is the title. */
export function readQuery(text: string, files: Pick<LexicalView, "fileCount" | "frequency">): Query {
  const whole = clipMiddle(text.trim(), LONGEST_TEXT).replace(/\r\n?/g, "\n");
  const [first = ""] = whole.split("\n", 1);
  const rest = whole
    .slice(first.length + 1)
    .replace(/<!--[\s\S]{0,2000}?-->/g, "")
    .split("\n");
  const title = head(first, LONGEST_TITLE);
  const lines = [
    title,
    first.slice(title.length),
    ...rest.filter((line) => !TEMPLATE_HEADING.test(line) && !VERSION.test(line)),
  ];
  const terms = new Map<string, Term>();
  const names = new Map<string, Name>();
  let fenced = false;
  for (const [index, line] of lines.entries()) {
    if (index > 0 && /^\s*(?:```|~~~)[^`]*$/.test(line)) fenced = !fenced;
    else {
      const where = index === 0 ? "title" : fenced || CODE_LINE.test(line) ? "code" : "prose";
      const said = line.replace(OUTER_FOLDERS, "");
      countTerms(terms, said, where);
      countNames(names, said, where);
      const pairs = /[^\0-\x7f]/.test(line) ? termsOf(line).filter((term) => isUnspaced(term.charCodeAt(0))) : [];
      for (const pair of pairs) countNames(names, pair, where);
    }
  }

  const frequencies = new Map<string, number>();
  const rarityOf = (forms: readonly string[]): number => {
    for (const form of forms) if (!frequencies.has(form)) frequencies.set(form, files.frequency(form));
    const holders = Math.max(0, ...forms.map((form) => frequencies.get(form) ?? 0));
    return holders === 0 ? 0 : Math.log(1 + (files.fileCount - holders + 0.5) / (holders + 0.5));
  };
  for (const term of terms.values()) {
    if (isTelling(term)) term.rarity = rarityOf([...new Set([...term.forms, ...rootsOf(term)])]);
  }
  for (const name of names.values()) name.rarity = rarityOf([name.written.toLowerCase()]);
  return { title, lines, terms: [...terms.values()], names, places: placesIn(whole) };
}

export const isTelling = ({ stem, forms, joined }: Term): boolean =>
  (joined && stem.length > 2) || ![...forms].every(isFiller);

/** What code is likely to say where a ticket says `pickling`. */
export const rootsOf = ({ stem }: Term): string[] => [stem, `${stem}e`].filter((root) => stemOf(root) === stem);

function countTerms(terms: Map<string, Term>, line: string, where: keyof Mentions): void {
  for (const word of wordsOf(line)) {
    const stem = stemOf(word);
    if (!terms.has(stem) && terms.size >= MOST_TERMS) continue;
    const term = terms.get(stem) ?? { stem, forms: new Set(), joined: false, title: 0, prose: 0, code: 0, rarity: 0 };
    term.forms.add(word);
    term[where]++;
    terms.set(stem, term);
  }
  for (const parts of line.match(/[\w-]+/g)?.map(wordsOf) ?? []) {
    if (parts.length > 1) for (const term of parts.flatMap((part) => terms.get(stemOf(part)) ?? [])) term.joined = true;
  }
}

function countNames(names: Map<string, Name>, line: string, where: keyof Mentions): void {
  for (const { 0: written, index } of line.matchAll(IDENTIFIER)) {
    const key = keyOfName(written);
    const end = index + written.length;
    const isMember = /[\w)](?:\.|#|::)$/.test(line.slice(Math.max(0, index - 3), index));
    const marked = isMember || /_|.\p{Lu}/u.test(written) || /^(?:[`(]|\.\w)/.test(line.slice(end, end + 2));
    if (!key || (!marked && isFiller(key)) || (!names.has(key) && names.size >= MOST_NAMES)) continue;
    const name = names.get(key) ?? { written, title: 0, prose: 0, code: 0, marked, rarity: 0 };
    name[where]++;
    name.marked ||= marked || (index > 1 && /^[^.] \p{Lu}/u.test(line.slice(index - 2, index + 1)));
    names.set(key, name);
  }
}
