import { codeBlock } from "../../domain/code-block.js";
import { type EntryOf, entriesOf, type JournalEntry, lastEntry } from "../../domain/journal.js";
import { clipMiddle } from "../../domain/text.js";
import { describeRates } from "./reruns.js";

/** The entries since the run last started over. A base that moves under an open pull request is no such start. */
export function sinceAdmission(entries: readonly JournalEntry[]): readonly JournalEntry[] {
  const start = entries.findLastIndex((entry) => entry.type === "stage_entered" && entry.stage === "admit");
  return entries.slice(Math.max(0, start));
}

export function isAnswered(entries: readonly JournalEntry[]): boolean {
  return entriesOf(entries, "signal_received").some(({ signal }) => signal.type === "revise");
}

/** What the reruns on base found. */
export const flakyOnBase = (entries: readonly JournalEntry[]): EntryOf<"tests_rerun"> | undefined =>
  entriesOf(sinceAdmission(entries), "tests_rerun")[0];

/** What happened before the agent's conversation began, for its opening. Empty unless the run is a campaign's. */
export function briefing(all: readonly JournalEntry[]): string[] {
  const entries = sinceAdmission(all);
  if (!lastEntry(entries, "change_found_needed")) return [];
  const opened = entries.findIndex(({ type }) => type === "segment_started");
  const before = opened < 0 ? entries : entries.slice(0, opened);
  const codemod = lastEntry(before, "codemod_ran");
  const check = lastEntry(before, "check_ran");
  const flaky = flakyOnBase(before);
  const feedback = lastEntry(before, "message_added")?.text;
  return [
    codemod && describeCodemod(codemod),
    check && `The campaign's check must pass:\n${codeBlock(clipMiddle(check.command, 4000), "sh")}`,
    !feedback && check && !check.passed && `The check does not pass yet. ${check.output}`,
    flaky && `The harness found these flaky on the base:\n${describeRates(flaky)}\n\n${flaky.output}`,
    feedback && `The harness submitted those changes, with this outcome:\n${feedback}`,
  ].flatMap((paragraph) => paragraph || []);
}

function describeCodemod({ passed, output, paths }: EntryOf<"codemod_ran">): string {
  if (!passed) return `The campaign's codemod failed, and its changes were dropped. ${output}`;
  if (paths.length === 0) return "The campaign's codemod changed nothing.";
  return (
    `The campaign's codemod has already changed these files: ${clipMiddle(paths.join(", "), 2000)}\n` +
    "Keep its work and do only what is left. Your plan need not name them, and you need add no test for them."
  );
}
