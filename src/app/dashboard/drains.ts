import { currentAttempt } from "../../domain/attempts.js";
import { type EntryOf, entriesOf, type JournalEntry } from "../../domain/journal.js";
import type { Drain, Step } from "../../domain/run-story.js";
import { oneLine, plural } from "../../domain/text.js";

const REPEATS = 3;
const LARGE_OUTPUT = 20_000;
/** Below this, providers cache little or nothing. */
const CACHEABLE_TOKENS = 5000;
const GROWTH = { factor: 4, tokens: 20_000 };
const MANY_CALLS = { failed: 5, beforeAPlan: 25 };

const dollars = (steps: readonly Step[]): string =>
  `$${steps.reduce((sum, { costUsd }) => sum + costUsd, 0).toFixed(2)}`;
const thousands = (count: number): string => `${Math.round(count / 1000)}k`;
const nameOf = ({ name, activity }: EntryOf<"tool_finished">): string => `${name} (${oneLine(activity.target, 60)})`;

/** The usual ways in which a budget goes, where this run shows them. */
export function drainsOf(entries: readonly JournalEntry[], steps: readonly Step[]): Drain[] {
  const tools = entriesOf(entries, "tool_finished");
  const requests = steps.filter(({ usage }) => usage);
  // A review makes no plan, and opens a conversation for each candidate.
  const isReview = entriesOf(entries, "conversation_opened").length > 0;
  return [
    failedProofs(entries, steps),
    repeated(tools, "errorKey", (call, times) => `The same error came back ${times} times, first from ${call}.`),
    repeated(tools, "repeatKey", (call, times) => `${call} was called ${times} times with the same answer.`),
    failedCalls(tools),
    isReview ? undefined : lateStart(tools),
    cacheMisses(requests),
    growth(requests),
    largestOutput(tools, requests),
    isReview ? undefined : compactions(entries, steps),
    modelFailures(steps),
  ].filter((drain) => drain !== undefined);
}

function failedProofs(entries: readonly JournalEntry[], steps: readonly Step[]): Drain | undefined {
  const failed = entriesOf(entries, "proof_recorded").filter(({ proof }) => proof.verdict === "failed");
  const [first] = failed;
  if (!first) return undefined;
  const after = dollars(steps.filter(({ seq }) => seq > first.seq));
  return {
    seq: first.seq,
    text: `The proof failed ${plural(failed.length, "time")}. The work after the first cost ${after}.`,
  };
}

function repeated(
  tools: readonly EntryOf<"tool_finished">[],
  by: "errorKey" | "repeatKey",
  say: (call: string, times: number) => string,
): Drain | undefined {
  const groups = new Map<string, { first: EntryOf<"tool_finished">; times: number }>();
  for (const tool of tools) {
    const key = tool[by];
    if (key === undefined || (by === "repeatKey" && tool.errorKey !== undefined)) continue;
    const { first = tool, times = 0 } = groups.get(key) ?? {};
    groups.set(key, { first, times: times + 1 });
  }
  const [most] = [...groups.values()].sort((a, b) => b.times - a.times);
  return most && most.times >= REPEATS ? { seq: most.first.seq, text: say(nameOf(most.first), most.times) } : undefined;
}

function failedCalls(tools: readonly EntryOf<"tool_finished">[]): Drain | undefined {
  const failed = tools.filter(({ activity }) => activity.result === "failed");
  const [first] = failed;
  if (!first || failed.length < Math.max(MANY_CALLS.failed, tools.length / 4)) return undefined;
  return { seq: first.seq, text: `${failed.length} of its ${tools.length} tool calls failed.` };
}

function lateStart(tools: readonly EntryOf<"tool_finished">[]): Drain | undefined {
  const planned = tools.findIndex(({ name }) => name === "plan");
  const before = planned < 0 ? tools : tools.slice(0, planned);
  const last = before.at(-1);
  if (!last || before.length < MANY_CALLS.beforeAPlan) return undefined;
  return {
    seq: last.seq,
    text: `It made ${before.length} tool calls ${planned < 0 ? "and no plan" : "before it had a plan"}.`,
  };
}

function cacheMisses(requests: readonly Step[]): Drain | undefined {
  const missed = requests
    .slice(1)
    .filter(
      ({ usage }) => usage && usage.inputTokens >= CACHEABLE_TOKENS && usage.cacheReadTokens < usage.inputTokens / 10,
    );
  const [first] = missed;
  if (!first || missed.length < 2) return undefined;
  return { seq: first.seq, text: `${missed.length} requests missed the prompt cache, and cost ${dollars(missed)}.` };
}

function growth(requests: readonly Step[]): Drain | undefined {
  const size = (step?: Step): number => step?.usage?.inputTokens ?? 0;
  const [largest] = requests.toSorted((a, b) => size(b) - size(a));
  if (!largest || size(largest) < Math.max(GROWTH.tokens, GROWTH.factor * size(requests[0]))) return undefined;
  const sizes = `from ${thousands(size(requests[0]))} to ${thousands(size(largest))} tokens`;
  return { seq: largest.seq, text: `The conversation grew ${sizes}, and each request sends all of it.` };
}

function largestOutput(tools: readonly EntryOf<"tool_finished">[], requests: readonly Step[]): Drain | undefined {
  const [largest] = tools.toSorted((a, b) => b.output.length - a.output.length);
  if (!largest || largest.output.length < LARGE_OUTPUT) return undefined;
  const later = plural(requests.filter(({ seq }) => seq > largest.seq).length, "request");
  return {
    seq: largest.seq,
    text: `${nameOf(largest)} gave ${thousands(largest.output.length)} characters, before ${later}.`,
  };
}

function compactions(entries: readonly JournalEntry[], steps: readonly Step[]): Drain | undefined {
  const [, ...later] = entriesOf(currentAttempt(entries), "segment_started");
  const next = steps.find(({ seq }) => seq > (later[0]?.seq ?? Number.POSITIVE_INFINITY));
  if (!next) return undefined;
  return {
    seq: next.seq,
    text: `The conversation filled the model's window ${plural(later.length, "time")}, and was compacted.`,
  };
}

function modelFailures(steps: readonly Step[]): Drain | undefined {
  const failed = steps.filter(({ kind, result }) => kind === "model" && result === "failed");
  const [first] = failed;
  return (
    first && {
      seq: first.seq,
      text: `${plural(failed.length, "model request")} failed, at a cost of ${dollars(failed)}.`,
    }
  );
}
