import { createAgent } from "../agent/agent.js";
import type { AgentStep, Opening } from "../agent/agent-types.js";
import { budgetStop } from "../agent/budget.js";
import { blocked, type Tool } from "../agent/tool.js";
import { type EntryOf, type JournalEntry, lastEntry } from "../domain/journal.js";
import { spendOf } from "../domain/spend.js";
import type { ModelGateway } from "../ports/model.js";
import type { ReviewContext } from "./context.js";
import { currentAttempt } from "./history.js";

/** After its turns for reading, a conversation has these to conclude in. */
const CLOSING_TURNS = 4;

interface Talk extends Pick<EntryOf<"conversation_opened">, "purpose" | "subject"> {
  readonly models: ModelGateway;
  readonly system: string;
  opening(): Promise<Opening>;
  /** The tools that end it, by the events that they store. `entries` gives this conversation's. */
  conclusions(entries: () => readonly JournalEntry[]): readonly Tool[];
  readonly readingTurns: number;
  /** The part of the remaining money after which reading stops. */
  readonly readingShare: number;
}

export type Stop = Pick<Extract<AgentStep, { kind: "stopped" }>, "cause" | "reason">;

/** One step of a conversation, which starts if it is not under way. The agent sees no other in the run's journal. */
export async function converse(context: ReviewContext, talk: Talk, signal: AbortSignal): Promise<Stop | undefined> {
  const { held } = context;
  const { purpose, subject } = talk;
  const opened = lastEntry(currentAttempt(held.entries), "conversation_opened");
  const isUnderWay = opened?.purpose === purpose && opened.subject === subject;
  if (!isUnderWay) await held.append([{ type: "conversation_opened", purpose, subject }]);
  const start = isUnderWay ? opened.seq : held.entries.length;
  const entries = () => held.entries.slice(start);

  const whole = { ...(await context.settings()).budget, usd: await context.budgetUsd() };
  const before = spendOf(held.entries.slice(0, start));
  const budget = {
    ...whole,
    usd: whole.usd - before.usd,
    steps: Math.min(whole.steps - before.steps, talk.readingTurns + CLOSING_TURNS),
    minutes: whole.minutes - before.activeMs / 60_000,
  };
  const conclusions = await context.once(["conclusions", start], async () => talk.conclusions(entries));
  const conclude = `Call ${conclusions.map(({ spec }) => spec.name).join(" or ")}.`;
  const spent = spendOf(entries());
  const mayRead = spent.steps <= talk.readingTurns && spent.usd < budget.usd * talk.readingShare;
  const reading = (await context.readingTools()).map((tool) =>
    mayRead ? tool : refusing(tool, `Not run: the time for reading is over. Go by what you have seen. ${conclude}`),
  );

  const step = await createAgent({
    journal: {
      get entries() {
        return entries();
      },
      append: (events) => held.append(events),
    },
    models: talk.models,
    budget,
    system: talk.system,
    nudge: `Nobody reads your messages, so only a tool call counts. ${conclude}`,
    opening: talk.opening,
    tools: [...reading, ...conclusions],
    gate: async () => ({ decision: "allow", reason: "" }),
    checkpoint: async () => [],
    onNotice: held.announce,
  }).step(signal);
  signal.throwIfAborted();
  if (step.kind !== "stopped") return undefined;
  if (step.cause !== "budget") return step;

  // The agent knows only its own share, and would name that as the limit to raise.
  const total = spendOf(held.entries);
  if (total.steps >= whole.steps) return budgetStop("steps", whole, total);
  if (total.activeMs >= whole.minutes * 60_000) return budgetStop("minutes", whole, total);
  if (spendOf(entries()).steps >= budget.steps) {
    return { cause: "stuck", reason: `The model came to no conclusion in ${budget.steps} turns.` };
  }
  const reason = `The budget of $${whole.usd.toFixed(2)} cannot pay for another request. Raise review.usd or --budget.`;
  return { cause: "budget", reason };
}

function refusing(tool: Tool, why: string): Tool {
  return {
    ...tool,
    validate(input) {
      const valid = tool.validate(input);
      return "problem" in valid ? valid : { ...valid, run: async () => blocked(why) };
    },
  };
}
