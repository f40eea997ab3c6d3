import { posix } from "node:path";
import { impactedTests } from "../../codebase/impacted-tests.js";
import { head } from "../../domain/text.js";
import { blockAt, mentions } from "./blocks.js";
import { type Place, type Sources, textOf } from "./places.js";

/** How a test begins, up to its name: in JavaScript, RSpec, Python, Go, Rust, and Java or Kotlin. */
const TEST_START =
  /^[ \t]*(?:(?:test|it)\(["'`]|it ["']|(?:async )?def test|func Test|#\[(?:tokio::)?test\]\n[ \t]*(?:async )?fn |@Test\n[ \t]*(?:public )?(?:void|fun) )/gm;
const MOST = { files: 6, tests: 200, header: 800, test: 1200 };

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

/** The shortest test that uses `place`, or failing that, one that is near it. */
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
  return samples.sort((first, second) => first.rank - second.rank || first.text.length - second.text.length)[0];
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
