import { looksCopiedOrBuilt } from "../file-origin.js";

/** `aside`: examples, benchmarks, and what is copied or built. `data`: settings, templates and all else. */
export type FileKind = "source" | "test" | "docs" | "aside" | "data";

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|py[xi]?|go|rs|java|kts?|scala|groovy|rb|php|cs|fs|vb|[ch](?:c|h|pp|xx)?|cu|mm?|swift|dart|exs?|erl|hs|ml|clj[sc]?|lua|p[lm]|r|jl|zig|nim|sol|sh|bash|ps1|sql|tf|y|l|s)$/i;
const TEST_NAME = /(?:^|\/)(?:tests?[-_][^/]*|tests\.\w+|conftest\.py)$|[-_.](?:tests?|spec)\.\w+$|[a-z\d]Tests?\.\w+$/;
/** Deeper down, a folder named `test` or `testing` is as often a library that the project ships. */
const TEST_FOLDER =
  /^(?:test|testing|spec|e2e|t)\/|(?:^|\/)(?:tests|specs|selftests|__tests?\w*__|__mocks__|__snapshots__|src\/(?:test|[a-z]+Test)|test[-_]?data|fixtures|\w+\.Tests?)\//;
const DOCS =
  /\.(?:mdx?|markdown|rst|adoc)$|^(?:docs?|documentation)\/|(?:^|\/)(?:readme|changelog|changes|news)(?:\.txt)?$/i;
const ASIDE =
  /^(?:[^/]+\/)?(?:_?examples?|samples|demos?|tutorials?|galleries|\w*benchmarks?|bench(?:es)?|website|dist)\//;

export function kindOf(path: string): FileKind {
  if (TEST_FOLDER.test(path)) return "test";
  if (DOCS.test(path)) return "docs";
  if (TEST_NAME.test(path)) return "test";
  if (ASIDE.test(path) || looksCopiedOrBuilt(path)) return "aside";
  return CODE.test(path) ? "source" : "data";
}

const ABOUT: readonly (readonly [FileKind, RegExp])[] = [
  ["docs", /\b(?:docs?|documentation|document(?:ed)?|readme|changelog|typos?|guide|tutorial|manual)\b/i],
  [
    "test",
    /\b(?:flaky|coverage|(?:add|missing|broken|failing|unit|integration|slow|fix) (?:\w+ )?tests?|tests? (?:for|of))\b/i,
  ],
  ["aside", /\b(?:examples?|samples?|demo|benchmarks?|vendored)\b/i],
  [
    "data",
    /\b(?:ci|workflow|dockerfile|makefile|translations?|css|stylesheet|dependenc(?:y|ies)|bump|manifest|ya?ml)\b/i,
  ],
];

/** Source, and the other kinds of file that a title speaks of. */
export function kindsWanted(title: string): ReadonlySet<FileKind> {
  return new Set(["source", ...ABOUT.flatMap(([kind, pattern]) => (pattern.test(title) ? kind : []))]);
}

/** `cart` for `test_cart.py`, `cart.spec.ts` and `CartTest.java`; the folder for `cart/tests.py`. */
export function subjectOf(test: string): string {
  const [name = "", ...folders] = test.split("/").reverse();
  const bare = (text: string) => text.replace(/\..*/, "").replace(/^tests?[-_]?|[-_]?(?:tests?|spec)$/gi, "");
  return [name, ...folders].map(bare).find(Boolean) ?? "";
}
