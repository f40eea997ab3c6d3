import { readFile } from "node:fs/promises";
import type * as TreeSitter from "web-tree-sitter";
import { errorCode, PullwrightError } from "../../domain/errors.js";
import { lazy } from "../../domain/lazy.js";
import { decodeText } from "../../domain/text.js";
import { generatedHeader } from "../file-origin.js";
import { type Facts, NO_FACTS } from "./facts.js";
import { C, CPP, looksLikeCpp } from "./languages/c.js";
import type { Language } from "./languages/language.js";
import { sqlCalls, sqlDefinitions } from "./languages/sql.js";
import { factsFrom } from "./outline.js";

/** The same folder from `src/` and from `dist/`. */
const GRAMMARS = new URL("../../../dist/grammars/", import.meta.url);
const LARGEST_FILE = 1024 * 1024;
/** Longer on average, and the file is minified or holds data. */
const LONGEST_MEAN_LINE = 500;
/** The parser reports every hundred steps. Code takes about one step a character; junk can take thousands. */
const CHARACTERS_A_REPORT = 10;
const PATIENCE_MS = 3000;
const CHARACTERS_A_MS = 50;
const DEEPEST_MATCH = 500;
const LONGEST_JUNK = 2000;

export interface Call {
  readonly name: string;
  readonly line: number;
}

interface Grammar {
  readonly parser: TreeSitter.Parser;
  compile(source: string): TreeSitter.Query;
}

/** With lines that end in LF. Undefined for a file that is huge, binary, minified or generated. */
export function parsableText(content: Uint8Array): string | undefined {
  if (content.length > LARGEST_FILE || generatedHeader(content) !== undefined) return undefined;
  const text = decodeText(content);
  const fewestLines = Math.floor(text.length / LONGEST_MEAN_LINE);
  const isDense = fewestLines > 8 && text.split("\n", fewestLines).length < fewestLines;
  return isDense || text.includes("\0") ? undefined : text;
}

/** One thread's parsers. A grammar is loaded when its first file comes. */
export class Parsers {
  readonly #grammars = new Map<string, () => Promise<Grammar>>();
  readonly #library = lazy(async () => {
    const library = await import("web-tree-sitter");
    await library.Parser.init();
    return library;
  });

  async facts(given: Language, content: Uint8Array): Promise<Facts> {
    const text = parsableText(content);
    if (!text) return NO_FACTS;
    if (given.family === "sql") return { ...NO_FACTS, definitions: sqlDefinitions(text) };
    const language = dialectOf(given, text);
    const hollow = language.hollow?.(text) ?? text;
    const { rest, definitions } = language.skim?.(hollow) ?? { rest: hollow, definitions: [] };
    const parsed = await this.#read(language, rest, language.outline, (matches) => factsFrom(matches, language, text));
    const facts = parsed ?? NO_FACTS;
    return { ...facts, definitions: [...facts.definitions, ...definitions].sort((a, b) => a.line - b.line) };
  }

  async calls(given: Language, text: string): Promise<Call[]> {
    if (given.family === "sql") return sqlCalls(text);
    const language = dialectOf(given, text);
    const calls = await this.#read(language, text, language.calls, (matches) =>
      matches
        .flatMap(({ captures }) => captures)
        .filter(({ name }) => name === "call")
        .sort((a, b) => a.node.startIndex - b.node.startIndex)
        .map(({ node }) => ({ name: node.text.split("::").at(-1) ?? "", line: node.endPosition.row + 1 })),
    );
    return calls ?? [];
  }

  /** Undefined if the text is so far from code that reading it was given up. */
  async #read<Result>(
    language: Language,
    text: string,
    query: string,
    read: (matches: TreeSitter.QueryMatch[]) => Result,
  ) {
    const load = this.#grammars.get(language.name) ?? lazy(() => this.#load(language.name));
    this.#grammars.set(language.name, load);
    const { parser, compile } = await load();
    const compiled = compile(query);
    // Steps are counted, so that a file has the same outline on any machine. The clock only ends what hangs.
    let reportsLeft = 100 + text.length / CHARACTERS_A_REPORT;
    const deadline = performance.now() + PATIENCE_MS + text.length / CHARACTERS_A_MS;
    let hasGivenUp = false;
    const progressCallback = () => (hasGivenUp ||= --reportsLeft < 0 || performance.now() > deadline);
    const tree = parser.parse(text, null, { progressCallback });
    if (!tree) return void parser.reset();
    try {
      if (isShapeless(tree.rootNode)) return undefined;
      const matches = compiled.matches(tree.rootNode, { progressCallback, maxStartDepth: DEEPEST_MATCH });
      return hasGivenUp ? undefined : read(matches);
    } finally {
      tree.delete();
    }
  }

  async #load(name: string): Promise<Grammar> {
    const { Language, Parser, Query } = await this.#library();
    const wasm = await readFile(new URL(`${name}.wasm`, GRAMMARS)).catch((cause: unknown) => {
      if (errorCode(cause) !== "ENOENT") throw cause;
      const cure = "Install Pullwright again, or in a checkout run `npm run build`.";
      throw new PullwrightError("environment", `The grammar for ${name} is missing.`, cure, { cause });
    });
    const language = await Language.load(wasm);
    const queries = new Map<string, TreeSitter.Query>();
    return {
      parser: new Parser().setLanguage(language),
      compile(source) {
        const query = queries.get(source) ?? new Query(language, source);
        queries.set(source, query);
        return query;
      },
    };
  }
}

const dialectOf = (language: Language, text: string): Language =>
  language === C && looksLikeCpp(text) ? CPP : language;

/** A query takes quadratic time over a long row of tokens that form nothing. */
const isShapeless = (root: TreeSitter.Node): boolean =>
  root.hasError &&
  [root, root.lastChild].some((node) => node?.isError && node.childCount > LONGEST_JUNK + 20 * node.namedChildCount);
