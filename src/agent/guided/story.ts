import type { GuidedStep } from "../../domain/agent-events.js";
import type { Json, ToolCall } from "../../domain/conversation.js";
import type { EntryOf, JournalEntry } from "../../domain/journal.js";

/** One step as it went: what was asked and answered, if anything was, the calls, and their results. */
export interface Move {
  readonly step: GuidedStep;
  question?: string;
  answer?: string;
  calls: readonly ToolCall[];
  readonly results: EntryOf<"tool_finished">[];
}

export interface Story {
  readonly opening?: string;
  readonly moves: readonly Move[];
  /** The last word of the harness or a person. */
  readonly note?: string;
  /** The moves since then. Each note gives the model new tries. */
  readonly recent: readonly Move[];
}

/** The guided conversation under way, from the entries of one attempt. */
export function storyOf(entries: readonly JournalEntry[]): Story {
  let opening: string | undefined;
  let moves: Move[] = [];
  let asked: EntryOf<"guide_asked"> | undefined;
  let note: string | undefined;
  let noted = 0;
  for (const entry of entries) {
    const last = moves.at(-1);
    if (entry.type === "segment_started") [opening, moves, noted] = [entry.guided ? entry.opening : undefined, [], 0];
    else if (entry.type === "guide_asked") asked = entry;
    else if (entry.type === "model_replied" && asked) {
      moves.push({ step: asked.step, question: asked.text, answer: entry.message.text, calls: [], results: [] });
      asked = undefined;
    } else if (entry.type === "calls_directed") {
      if (last?.step === entry.step && last.calls.length === 0) last.calls = entry.calls;
      else moves.push({ step: entry.step, calls: entry.calls, results: [] });
    } else if (entry.type === "tool_finished") last?.results.push(entry);
    else if (entry.type === "agent_answered") [note, noted] = [entry.text, moves.length];
  }
  return { opening, moves, note, recent: moves.slice(noted) };
}

export const succeeded = ({ results }: Move): boolean => results[0]?.activity.result === "success";

/** An argument of the first call in the last move of `step` where that call succeeded. */
export function lastArgument({ moves }: Story, step: GuidedStep, name: string): Json | undefined {
  const input = moves.findLast((move) => move.step === step && succeeded(move))?.calls[0]?.input;
  return (input as Record<string, Json> | undefined)?.[name];
}

/** The tests that failed when a move ran them. Undefined if it ran none, or they could not be loaded. */
export function failuresIn(move: Move | undefined): string[] | undefined {
  const run = move?.results.find(({ name }) => name === "run_tests");
  if (run?.activity.result === "success") return [];
  if (run?.activity.result !== "failed" || /^COULD NOT LOAD /m.test(run.output)) return undefined;
  return run.output.match(/^FAILED .*/gm) ?? ["FAILED"];
}
