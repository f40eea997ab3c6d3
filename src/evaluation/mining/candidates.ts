import type { ParentedCommit, Repository } from "../../ports/git.js";
import { type ChangedFile, changesTests, readChange } from "../../proof/change.js";
import type { Project } from "../../toolchains/project.js";

const MOST_FILES = 20;
const MOST_LINES = 1000;
const MOST_MERGED_MESSAGES = 10;

export const DROP_REASONS = {
  too_large: `changes over ${MOST_FILES} files or ${MOST_LINES} lines`,
  no_source: "changes no code",
  no_tests: "changes no test",
  revert: "reverts another change",
  no_ticket: "has no message that could be a ticket",
  proves_nothing: "has no test that runs and fails before it",
  tests_changed: "removes or weakens a test, which needs a person's approval",
  breaks: "breaks a test here",
  flaky: "has tests that give another result when run again",
  environment: "cannot be installed or tested here",
  unreadable: "has a commit, patch or settings file that cannot be read",
  not_a_bug: "fixes no bug, by its ticket",
  same_culprit: "mends a change that is in the set already",
  no_culprit: "mends no lines that one change of a reviewable size wrote",
} as const;

export interface Drop {
  readonly reason: keyof typeof DROP_REASONS;
  readonly detail?: string;
}

const BEFORE_ANY_TEST: readonly Drop["reason"][] = [
  "too_large",
  "no_source",
  "no_tests",
  "revert",
  "no_ticket",
  "environment",
  "unreadable",
];

/** Whether the change was installed and tested before it was dropped. */
export const hasRun = ({ reason }: Drop): boolean => !BEFORE_ANY_TEST.includes(reason);

/** `project` is the newest commit's. It tells tests from code well enough to choose what is worth running. */
export interface History {
  readonly repository: Repository;
  readonly project: Project;
}

/** Undefined if the change is too large to be one ticket's. */
export async function smallChange(
  { repository, project }: History,
  base: string,
  head: string,
): Promise<ChangedFile[] | undefined> {
  const entries = await repository.diffEntries(base, head);
  const counted = entries.filter(({ path }) => project.roleOf(path) !== "manifest");
  const lines = counted.reduce((sum, { addedLines, removedLines }) => sum + addedLines + removedLines, 0);
  return entries.length > MOST_FILES || lines > MOST_LINES ? undefined : readChange(repository, project, base, head);
}

export const sourcePaths = (files: readonly ChangedFile[]): string[] =>
  files.filter((file) => file.role === "source" && file.withNewTests !== file.onHead).map(({ path }) => path);

/** What rules a commit out before anything is run. */
export async function screen(history: History, commit: ParentedCommit, base: string): Promise<Drop | undefined> {
  if (/^Revert\b/i.test(commit.message)) return { reason: "revert" };
  const files = await smallChange(history, base, commit.id);
  if (!files) return { reason: "too_large" };
  if (sourcePaths(files).length === 0) return { reason: "no_source" };
  return files.some(changesTests) ? undefined : { reason: "no_tests" };
}

const TRAILER = /^(?:(?:[a-z]+-)+by|change-id|git-svn-id|reviewed-on):/i;
const MERGE_NOTE = /^(?:\* )?(?:Merge (?:pull request #|(?:remote-tracking )?branch '|commit )|See merge request )/;
/** Gitea's and Azure's, which hold the pull request's title. */
const TITLED_MERGE = /^Merge pull request '(.*)' \(#\d+\) from .*|^Merged PR \d+: /;

/** A merge says little itself, so the messages of what it merged follow its own. */
export async function messageOf(repository: Repository, { message, parents }: ParentedCommit): Promise<string> {
  const [base, merged] = parents;
  const inside = base && merged ? await repository.log(base, merged) : [];
  return [
    message,
    ...inside
      .slice(-MOST_MERGED_MESSAGES)
      .map((commit) => commit.message)
      .reverse(),
  ].join("\n\n");
}

/** Without what git and forges add, and without paragraphs that come twice. */
export function proseOf(message: string): string {
  const lines = message
    .replace(TITLED_MERGE, "$1")
    .split(/\r?\n/)
    .filter((line) => !TRAILER.test(line) && !MERGE_NOTE.test(line));
  const paragraphs = lines.join("\n").split(/\n{2,}/);
  return [...new Set(paragraphs.map((paragraph) => paragraph.replace(/^\n/, "").trimEnd()))]
    .filter((paragraph) => !/^-*$/.test(paragraph))
    .join("\n\n")
    .replace(/^\* /, "");
}
