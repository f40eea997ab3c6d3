import type { FileRole } from "./toolchain.js";

/** One look spares most paths the next three. */
const MAY_CONCERN_TESTS = /test|spec|fixture|__|\.(bats|t)$/i;
const FIXTURE_FOLDER = /(^|\/)(_*(test[-_]?)?fixtures?_*|test[-_]?data|__snapshots__|__mocks__)\//i;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__)\//i;
const TEST_NAME = /(^|\/)test[-_][^/]*$|[-_.](test|spec)\.\w+$|\.(bats|t)$/i;
const SCRIPT = /\.(sh|bash|rb|php|pl|lua|c|cc|cpp|cs|swift|exs?|scala|dart)$/;
const DOCS =
  /\.(md|markdown|rst|adoc)$|(^|\/)(readme|licen[cs]e|copying|notice|authors|changelog|changes|codeowners)(\.txt)?$/i;

/** The role of a file on which no toolchain has a view. */
export function defaultRole(path: string): FileRole {
  if (MAY_CONCERN_TESTS.test(path)) {
    if (FIXTURE_FOLDER.test(path)) return "fixture";
    if (TEST_NAME.test(path) && (SCRIPT.test(path) || /\.(bats|t)$/.test(path))) return "test";
    if (TEST_FOLDER.test(path)) return "fixture";
  }
  return DOCS.test(path) || /^docs?\/.*\.(png|jpe?g|gif|svg|txt|mdx)$/i.test(path) ? "docs" : "source";
}
