import type { ProofCheck, ProofHunk, ProofRun } from "./proof.js";

export const CHECK_TITLES: Readonly<Record<ProofCheck["name"], string>> = {
  fails_before_passes_after: "Fails before, passes after",
  nothing_broke: "Nothing broke",
  no_test_lost: "No test lost",
  no_test_bent: "No test bent",
  each_hunk_needed: "Each hunk is needed",
};

export const SUPPORT_LABELS: Readonly<Record<ProofHunk["support"], string>> = {
  tested: "a test fails without it",
  needed_to_load: "the code does not load without it",
  unnoticed: "no impacted test notices it",
  comment_or_layout: "comments or layout only",
  not_checked: "not checked",
};

export const TREE_LABELS: Readonly<Record<ProofRun["tree"], string>> = {
  base: "base",
  base_with_new_tests: "base with the new tests",
  head: "head",
  head_with_old_tests: "head with base's tests",
  head_without_hunk: "head without one hunk",
};
