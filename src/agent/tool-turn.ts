import type { AgentStop } from "../domain/agent-events.js";
import type { ToolCall } from "../domain/conversation.js";
import { keyOf } from "../domain/digest.js";
import { explain, isErrorOfKind } from "../domain/errors.js";
import type { JournalEvent } from "../domain/journal.js";
import { isMachineFault } from "../domain/machine-faults.js";
import { clipMiddle, oneLine } from "../domain/text.js";
import type { AgentState } from "./agent-state.js";
import type { AgentOptions, AgentStep } from "./agent-types.js";
import { budgetStop, type StepSignals } from "./budget.js";
import { answerEvent, skipEvents, toolFor } from "./call-events.js";
import { outputKey } from "./progress-watch.js";
import { blocked, failed, type ToolAnswer, type ToolOutcome, type ValidCall } from "./tool.js";

const CUT_OFF = "Not run: your reply hit the output limit, so this call may be incomplete. Send it in smaller pieces.";
const AFTER_MISSED_EDIT = "Not run, because an edit before it was not made. Mend or drop that edit, then call again.";

/** Validates, gates, runs and records the first open call. */
export async function takeToolTurn(
  options: AgentOptions,
  state: AgentState,
  call: ToolCall,
  signals: StepSignals,
): Promise<AgentStep> {
  const { journal, tools } = options;
  const record = (answer: ToolAnswer, before: JournalEvent[] = []) =>
    recordAnswer(options, state, call, answer, before);

  if (state.truncated && state.openCalls.length === 1) return record(failed(CUT_OFF));
  const tool = toolFor(tools, call);
  if (!tool) return record(failed(`There is no tool ${call.name}. Use ${tools.map((t) => t.spec.name).join(", ")}.`));
  const valid = tool.validate(call.input);
  if ("problem" in valid) return record(failed(`Invalid arguments for ${call.name}.\n${valid.problem}`));
  if (tool.judgesEdits && state.editMissed) {
    await journal.append(skipEvents(tools, [call], AFTER_MISSED_EDIT));
    return { kind: "continue" };
  }

  const checked = { ...call, input: valid.input };
  const verdict = await options.gate(checked, signals.signal).catch((error: unknown) => {
    if (!signals.isOutOfTime()) throw error;
  });
  if (!verdict) return budgetStop("minutes", options.budget, state.spend);
  const { decision, reason } = verdict;
  if (decision === "ask") return { kind: "needs_approval", call: checked, reason };
  if (decision === "deny") {
    const output = `Blocked by policy: ${reason}\nDo not work around it. If the task needs it, call hand_back.`;
    return record(blocked(output, `${valid.target}: ${reason}`));
  }

  const started: JournalEvent = { type: "tool_started", callId: call.id, name: call.name, input: valid.input };
  if (!tool.repeatable) await journal.append([started]);
  const outcome = await run(valid, signals);
  const before = [...(tool.repeatable ? [started] : []), ...(tool.tier === 1 ? await options.checkpoint() : [])];
  if ("completion" in outcome) {
    await journal.append([...before, { type: "finish_requested", completion: outcome.completion }]);
    return { kind: "finished", ...outcome.completion };
  }
  const step = await record(outcome, before);
  return step.kind === "continue" && signals.isOutOfTime() ? budgetStop("minutes", options.budget, state.spend) : step;
}

/** What the model can act on becomes its answer. A broken sandbox, mirror, store or disk is not the model's to fix. */
async function run(call: ValidCall, { signal, isOutOfTime }: StepSignals): Promise<ToolOutcome> {
  try {
    return await call.run(signal);
  } catch (error) {
    if (isOutOfTime()) return { output: "Stopped part-way: the run's time budget ran out.", result: "failed" };
    const isBroken = isErrorOfKind(error, "sandbox", "git", "store", "store_unavailable", "lease_lost");
    if (signal.aborted || isBroken || isMachineFault(error)) throw error;
    return failed(clipMiddle(explain(error), 8000));
  }
}

async function recordAnswer(
  { journal, tools }: AgentOptions,
  state: AgentState,
  call: ToolCall,
  answer: ToolAnswer,
  before: readonly JournalEvent[],
): Promise<AgentStep> {
  const keys = {
    repeatKey: keyOf(call.name, call.input, outputKey(answer.output)),
    ...(answer.error !== undefined && { errorKey: keyOf(call.name, outputKey(answer.error)) }),
  };
  const concern = state.progress.assess(keys);
  const output = concern?.isStuck === false ? `${answer.output}\n\nWarning: ${concern.text}` : answer.output;
  const finished = { ...answerEvent(tools, call, output, answer.result), ...keys };
  const events = [...before, ...(answer.events ?? []), finished];

  const stop = answer.stop ?? (concern?.isStuck ? stuck(concern.text, finished) : undefined);
  if (stop) {
    events.push(...skipEvents(tools, state.openCalls.slice(1), "Not run: the run stopped first."));
    events.push({ type: "agent_stopped", stop });
  }
  await journal.append(events);
  return stop ? { kind: "stopped", ...stop } : { kind: "continue" };
}

function stuck(why: string, { name, activity, output }: ReturnType<typeof answerEvent>): AgentStop {
  return {
    cause: "stuck",
    reason: `The agent is stuck. ${why}, last in ${name} (${activity.target}): ${oneLine(output, 400)}`,
    questions: ["What causes this, or which other approach should the agent take?"],
  };
}
