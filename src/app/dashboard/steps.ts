import type { Json, Usage } from "../../domain/conversation.js";
import { callsIn, type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { Stage } from "../../domain/run.js";
import type { Step, StepText } from "../../domain/run-story.js";
import { activeMsBefore } from "../../domain/spend.js";
import { head, oneLine } from "../../domain/text.js";
import { type StepWords, wordsOf, wordsUnderWay } from "./step-words.js";

const DETAIL_LENGTH = 160;

type Unassigned = Pick<Step, "durationMs" | "costUsd" | "usage">;
const NOTHING: Unassigned = { durationMs: 0, costUsd: 0 };

/** A journal as a timeline. The steps' costs add up to the run's, and their times to its working time. */
export function stepsOf(entries: readonly JournalEntry[], isActive: boolean): Step[] {
  const steps: Step[] = [];
  let stage: Stage = "admit";
  let spent = NOTHING;
  let previousAt: number | undefined;
  const add = ({ seq, at }: JournalEntry, words: StepWords): void => {
    steps.push({ ...words, ...spent, seq, at, stage, detail: oneLine(head(words.detail, 1000), DETAIL_LENGTH) });
    spent = NOTHING;
  };

  for (const entry of entries) {
    spent = { ...spent, durationMs: spent.durationMs + activeMsBefore(entry, previousAt) };
    previousAt = entry.at;
    if (entry.type === "stage_entered") stage = entry.stage;
    if (entry.type === "model_charged") {
      const { costUsd, usage } = entry.charge;
      spent = { ...spent, costUsd: spent.costUsd + costUsd, usage: spent.usage ? sum(spent.usage, usage) : usage };
    }
    const words = wordsOf(entry);
    if (words) add(entry, words);
  }

  const last = entries.at(-1);
  const underWay = last && isActive ? wordsUnderWay(last) : undefined;
  if (last && underWay) add(last, underWay);
  const final = steps.pop();
  if (!final) return steps;
  return [
    ...steps,
    { ...final, durationMs: final.durationMs + spent.durationMs, costUsd: final.costUsd + spent.costUsd },
  ];
}

const sum = (a: Usage, b: Usage): Usage => ({
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
  cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
});

/** Undefined if no step has this `seq`. */
export function textOfStep(entries: readonly JournalEntry[], seq: number): StepText | undefined {
  const entry = entries[seq - 1];
  const sections = entry && sectionsOf(entry, entries.slice(0, seq));
  return sections && { sections: sections.filter(({ text }) => text !== "") };
}

/** What a guide asked in the last request, if a guide made it. */
function questionBefore(entries: readonly JournalEntry[]): string {
  const asked = lastEntry(entries, "guide_asked");
  return asked && asked.seq + 1 === lastEntry(entries, "model_requested")?.seq ? asked.text : "";
}

function sectionsOf(entry: JournalEntry, soFar: readonly JournalEntry[]): StepText["sections"] | undefined {
  if (entry.type === "tool_started") return inputSections(entry.input);
  if (entry.type === "tool_finished") {
    const call = callsIn(soFar).findLast(({ id }) => id === entry.callId);
    return [...inputSections(call?.input ?? {}), { title: "Output", text: entry.output }];
  }
  if (entry.type === "model_replied") {
    const { text, calls } = entry.message;
    const asked = calls.flatMap(({ name, input }) => inputSections(input, `${name}: `));
    return [{ title: "Question", text: questionBefore(soFar) }, { title: "Reply", text }, ...asked];
  }
  const words = wordsOf(entry) ?? wordsUnderWay(entry);
  return words && [{ title: "Details", text: words.detail }];
}

function inputSections(input: Json, prefix = ""): StepText["sections"] {
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  return Object.entries(isObject ? input : { input }).map(([name, value]) => ({
    title: prefix + name,
    text: typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2),
  }));
}
