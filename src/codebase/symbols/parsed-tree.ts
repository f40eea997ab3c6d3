import { posix } from "node:path";
import { Recent } from "../../domain/recent.js";
import { decodeText } from "../../domain/text.js";
import type { LexicalView } from "../index/lexical-view.js";
import type { Facts } from "./facts.js";
import { languageOf } from "./languages/languages.js";
import type { Layout } from "./layout.js";
import { type Call, type Parsers, parsableText } from "./parsers.js";

const REMEMBERED_ANSWERS = 50_000;
/** Questions about one change keep coming back to the same few files. */
const FILES_AT_HAND = 64;

export interface FactSource {
  readonly parsers: Parsers;
  /** Undefined if the file has yet to be parsed. */
  known(files: LexicalView, path: string): Facts | undefined;
  parse(files: LexicalView, path: string): Promise<Facts>;
}

/** One tree's files, with what is known of each. */
export class ParsedTree {
  readonly #facts = new Recent<Facts>(FILES_AT_HAND);
  readonly #calls = new Recent<readonly Call[]>(FILES_AT_HAND);
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(
    readonly files: LexicalView,
    readonly source: FactSource,
    readonly layout: Layout,
  ) {}

  facts(path: string): Promise<Facts> {
    return this.#facts.obtain(
      path,
      async () => this.source.known(this.files, path) ?? this.source.parse(this.files, path),
    );
  }

  calls(path: string): Promise<readonly Call[]> {
    return this.#calls.obtain(path, async () => {
      const [language, content] = [languageOf(path), await this.files.read(path)];
      const text = content && parsableText(content);
      return language && text ? this.source.parsers.calls(language, text) : [];
    });
  }

  /** Empty if there is no such file. */
  async text(path: string): Promise<string> {
    const content = this.files.file(path)?.length ? await this.files.read(path) : undefined;
    return content ? decodeText(content) : "";
  }

  /** The first of `paths` that exists. */
  first(paths: readonly string[]): string | undefined {
    return paths.map((path) => posix.normalize(path)).find((path) => this.files.file(path));
  }

  /** `compute` must not ask for its own key, however indirectly. */
  remember<Answer>(key: string, compute: () => Promise<Answer>): Promise<Answer> {
    const known = this.#answers.get(key);
    if (known) return known as Promise<Answer>;
    if (this.#answers.size >= REMEMBERED_ANSWERS) this.#answers.clear();
    const answer = compute();
    this.#answers.set(key, answer);
    answer.catch(() => this.#answers.delete(key));
    return answer;
  }
}
