import type { Activity } from "../domain/agent-events.js";
import { openBatchIn } from "../domain/batch.js";
import type { JournalEvent } from "../domain/journal.js";
import { lazy } from "../domain/lazy.js";
import { AgentState } from "./agent-state.js";
import type { AgentOptions, AgentStep } from "./agent-types.js";
import { lookAtBatch } from "./batch-turn.js";
import { budgetStop, remainingMs, withDeadline } from "./budget.js";
import { answerEvent, closeOpenCalls, skipEvents } from "./call-events.js";
import { takeGuidedTurn } from "./guided/guided-turn.js";
import { takeModelTurn } from "./model-turn.js";
import { takeToolTurn } from "./tool-turn.js";

export type { AgentStep } from "./agent-types.js";

export interface Agent {
  /** One model call or one tool call. If `signal` aborts a tool, this rejects and the call counts as interrupted. */
  step(signal: AbortSignal): Promise<AgentStep>;
  /** Events for the caller to append: the answer to an open `finish`, or else a message from a person. */
  reply(text: string, result: Activity["result"]): JournalEvent[];
}

/** The loop. All of its state is in the journal, so a new agent on the same journal goes on where the last one was. */
export function createAgent(given: AgentOptions): Agent {
  const options = { ...given, opening: lazy(given.opening) };
  const { journal, budget } = options;
  const folded = new AgentState();
  const current = () => folded.catchUp(journal.entries);

  return {
    async step(caller) {
      const state = current();
      if (state.completion) return { kind: "finished", ...state.completion };
      if (state.stop) return { kind: "stopped", ...state.stop };
      caller.throwIfAborted();
      if (state.callStarted) {
        await journal.append(closeOpenCalls(options.tools, state));
        return { kind: "continue" };
      }
      // It is paid for, so it is read whatever is left of the budget.
      const batch = openBatchIn(journal.entries);
      if (batch) return lookAtBatch(options, state, batch, caller);
      if (state.unsettledCharge) await journal.append([{ type: "model_charged", charge: state.unsettledCharge }]);
      const ms = remainingMs(budget, current().spend);
      if (ms <= 0) return budgetStop("minutes", budget, state.spend);
      const [call] = state.openCalls;
      const model = options.models.describe("strong");
      return withDeadline(ms, caller, async (signals) => {
        if (call) return takeToolTurn(options, state, call, signals);
        if (!model?.guided || !options.guide) return takeModelTurn(options, current, signals);
        return takeGuidedTurn(options, state, { guide: await options.guide(), model }, signals);
      });
    },

    reply(rawText, result) {
      const state = current();
      const text = rawText.toWellFormed();
      const answered: JournalEvent = { type: "agent_answered", text };
      const [finish, ...later] = state.openCalls;
      if (!state.completion || !finish) {
        return [...closeOpenCalls(options.tools, state), { type: "message_added", text }, answered];
      }
      return [
        answerEvent(options.tools, finish, text, result),
        ...skipEvents(options.tools, later, `Not run: it came after ${finish.name}.`),
        answered,
      ];
    },
  };
}
