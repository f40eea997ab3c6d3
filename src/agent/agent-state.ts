import type { AgentStop, Completion } from "../domain/agent-events.js";
import type { Charge, ToolCall } from "../domain/conversation.js";
import type { EntryOf, JournalEntry } from "../domain/journal.js";
import { SpendMeter } from "../domain/spend.js";
import { Conversation } from "./conversation.js";
import { ProgressWatch } from "./progress-watch.js";

/** All that the loop knows, folded from the journal. Each entry is read once, so a late step costs no more. */
export class AgentState {
  readonly spend = new SpendMeter();
  conversation: Conversation | undefined;
  progress = new ProgressWatch();
  /** The last reply's unanswered calls, in order. They are matched by position, as some models reuse ids. */
  openCalls: readonly ToolCall[] = [];
  /** The first open call is recorded as started. */
  callStarted = false;
  /** The last reply hit its output allowance. */
  truncated = false;
  /** An edit of the last reply was not made. */
  editMissed = false;
  completion: Completion | undefined;
  stop: AgentStop | undefined;
  /** The estimate for a request that has no recorded outcome. */
  unsettledCharge: Charge | undefined;
  /** Replies in a row that called no tool. */
  idleReplies = 0;
  /** The provider refused the last request as too long. */
  overflowed = false;
  /** The next request was in a batch that gave no answer. */
  batchFailed = false;
  /** A guide began the conversation, so a model that chooses its own tools cannot go on with it. */
  guided = false;
  #lastChargeTokens = 0;
  #folded = 0;

  catchUp(entries: readonly JournalEntry[]): this {
    for (const entry of entries.slice(this.#folded)) {
      this.spend.add(entry);
      this.#apply(entry);
    }
    this.#folded = entries.length;
    return this;
  }

  #apply(entry: JournalEntry): void {
    switch (entry.type) {
      case "segment_started":
        this.conversation = new Conversation(entry.system, entry.tools, entry.opening);
        this.guided = entry.guided ?? false;
        break;
      case "attempt_started":
      case "attempt_restored":
        this.#forgetAttempt();
        break;
      case "calls_directed":
        this.#applyReply({ message: { role: "assistant", text: "", calls: entry.calls } });
        break;
      case "batch_closed":
        this.batchFailed = entry.problem !== undefined;
        break;
      case "message_added":
        this.conversation?.addText(entry.text);
        break;
      case "model_requested":
        this.unsettledCharge = entry.ifLost;
        this.#lastChargeTokens = 0;
        break;
      case "model_charged":
        this.unsettledCharge = undefined;
        this.#lastChargeTokens = entry.charge.usage.inputTokens + entry.charge.usage.outputTokens;
        break;
      case "model_failed":
        this.unsettledCharge = undefined;
        this.overflowed ||= entry.failure === "context_overflow";
        break;
      case "model_replied":
        this.#applyReply(entry);
        break;
      case "tool_started":
        this.callStarted = true;
        break;
      case "tool_finished":
        this.#applyResult(entry);
        break;
      case "finish_requested":
        this.completion = entry.completion;
        break;
      case "agent_stopped":
        this.stop = entry.stop;
        break;
      case "agent_answered":
        this.#goOn();
        break;
    }
  }

  #goOn(): void {
    this.stop = undefined;
    this.progress = new ProgressWatch();
    this.idleReplies = 0;
    this.overflowed = false;
  }

  #forgetAttempt(): void {
    this.#goOn();
    this.conversation = undefined;
    this.completion = undefined;
    this.openCalls = [];
    this.callStarted = false;
  }

  #applyReply({ message, truncated = false }: Pick<EntryOf<"model_replied">, "message" | "truncated">): void {
    this.conversation?.addReply(message, this.#lastChargeTokens);
    this.progress.nextReply();
    this.openCalls = message.calls;
    this.truncated = truncated;
    this.batchFailed = false;
    this.editMissed = false;
    this.idleReplies = message.calls.length === 0 ? this.idleReplies + 1 : 0;
    this.unsettledCharge = undefined;
    this.overflowed = false;
  }

  #applyResult(entry: EntryOf<"tool_finished">): void {
    const { callId, name, output, activity } = entry;
    this.conversation?.addResult({ callId, name, output, isError: activity.result !== "success" });
    this.progress.record(entry);
    this.editMissed ||= activity.kind === "edit" && activity.result !== "success";
    this.openCalls = this.openCalls.slice(1);
    this.callStarted = false;
    this.completion = undefined;
  }
}
