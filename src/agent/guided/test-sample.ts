import { posix } from "node:path";
import { impactedTests } from "../../codebase/impacted-tests.js";
import { head } from "../../domain/text.js";
import { type BlockForm, blockAt, formLike, mentions } from "./blocks.js";
import { type Place, type Sources, textOf } from "./places.js";

/** How a test begins, up to its name: in JavaScript, RSpec, Python, Go, Rust, and Java or Kotlin. */
const TEST_START =
  /^[ \t]*(?:(?:test|it)\(["'`]|it ["']|(?:async )?def test|func Test|#\[(?:tokio::)?test\]\n[ \t]*(?:async )?fn |@Test\n[ \t]*(?:public )?(?:void|fun) )/gm;
/** It ends where a word does: after half of `assertEqual`, a model writes anything but the other half. */
const ASSERTION = /^\s*(?:self(?=\.assert)|(?:assert|expect)\w*)/;
const MOST = { files: 6, tests: 200, header: 800, test: 1200, words: 10, spareLines: 3 };

/** An existing test, for the model to imitate. */
export interface TestSample {
  readonly path: string;
  readonly start: string;
  readonly text: string;
  /** The top of its file, with the imports. */
  readonly header: string;
  /** Where the new test goes: `path` if the code under test is in reach there, else a new file beside it. */
  readonly home: string;
}

/** The first test that uses `place`, or failing that, one that is near it. */
export async function findTestSample(sources: Sources, place: Place): Promise<TestSample | undefined> {
  const { tree, project, codebase } = sources;
  const near = await impactedTests({ codebase, project, changedPaths: [place.path] });
  const others = near.length > 0 ? [] : [...codebase.files.paths()].filter((path) => project.roleOf(path) === "test");
  const paths = await tree.entries();
  const uses = (text: string): boolean => mentions(text, place.name) || mentions(text, place.container ?? place.name);
  const samples: (TestSample & { readonly rank: number })[] = [];
  for (const path of [...near, ...others].slice(0, MOST.files)) {
    const file = await textOf(tree, path);
    const starts = [...file.matchAll(TEST_START)].slice(0, MOST.tests);
    const header = head(file.slice(0, starts[0]?.index), MOST.header).trimEnd();
    const home = uses(file) ? path : newFileBeside(path, place.name, paths);
    for (const { 0: start, index } of starts) {
      const text = blockAt(file.slice(index, index + 2 * MOST.test), start);
      const rank = Number(home !== path) + Number(!mentions(text, place.name));
      if (text.length <= MOST.test) samples.push({ path, start, text, header, home, rank });
    }
  }
  return samples.sort((first, second) => first.rank - second.rank)[0];
}

/** A test named after the ticket, about as long as the sample. If that is one assertion, it begins with one too. */
export function newTestForm({ text, start, path }: TestSample, title: string): BlockForm {
  const words = (title.match(/[A-Za-z0-9]+/g) ?? ["regression"]).slice(0, MOST.words);
  const [heading = "", ...body] = text.slice(start.length).split("\n");
  const quote = /["'`]$/.exec(start)?.[0];
  const oldName = quote ? heading.slice(0, Math.max(0, heading.lastIndexOf(quote))) : (/^\w*/.exec(heading)?.[0] ?? "");
  const name = quote ? words.join(" ") : identifierLike(oldName, words);
  const form = formLike(text, start, path, body.length);
  const statements = form.closed ? body.slice(0, -1) : body;
  if (statements.length === 0) return { ...form, start: start + name };
  const assertion = statements.length === 1 ? ASSERTION.exec(statements[0] ?? "") : undefined;
  if (!assertion) return { ...form, start: start + name, mostLines: statements.length + MOST.spareLines };
  return { ...form, start: `${start}${name}${heading.slice(oldName.length)}\n${assertion[0]}`, mostLines: 0 };
}

function identifierLike(name: string, words: readonly string[]): string {
  if (name.includes("_")) return `${name.startsWith("_") ? "_" : "fixes_"}${words.join("_").toLowerCase()}`;
  const joined = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  return /^[a-z]/.test(name) ? `fixes${joined}` : joined;
}

/** Keeps what marks `path` as a test, such as `test_` or `.spec.ts`. */
function newFileBeside(path: string, name: string, taken: ReadonlyMap<string, unknown>): string {
  const [, before = "", stem = "", after = ""] =
    /^(test_)?(.*?)((?:[._](?:test|spec)|Tests?)?\.\w+)$/.exec(posix.basename(path)) ?? [];
  const word = name.replace(/\W/g, "");
  const own = /^[A-Z]/.test(stem) ? word.charAt(0).toUpperCase() + word.slice(1) : word;
  for (let number = 1; ; number++) {
    const candidate = posix.join(posix.dirname(path), `${before}${own}${number > 1 ? number : ""}${after}`);
    if (!taken.has(candidate)) return candidate;
  }
}
