import type { Budget } from "../config/budget-settings.js";
import type { AgentStop, Completion } from "../domain/agent-events.js";
import type { ToolCall } from "../domain/conversation.js";
import type { Image } from "../domain/image.js";
import type { JournalEvent } from "../domain/journal.js";
import type { Decision } from "../domain/policy.js";
import type { Journal } from "../ports/journal.js";
import type { ModelFailure, ModelGateway } from "../ports/model.js";
import type { Guide } from "./guided/guide.js";
import type { Tool } from "./tool.js";

export interface Opening {
  readonly text: string;
  readonly instructionsLoaded: readonly string[];
}

export interface AgentOptions {
  readonly journal: Journal;
  readonly models: ModelGateway;
  readonly budget: Budget;
  readonly tools: readonly Tool[];
  readonly system: string;
  /** Sent after a reply that calls no tool, where the tools are not those of a fix. */
  readonly nudge?: string;
  /** Leads a model that cannot choose its own tools. It is made only for such a model. */
  guide?(): Promise<Guide>;
  /** Requests go through the provider's batch API, if it has one. A step then ends with the batch open. */
  readonly batch?: boolean;
  /** The first message, and the start of each compacted segment. */
  opening(): Promise<Opening>;
  /** Shown with the opening. Asked for with every request, since the journal does not hold them. */
  images?(): Promise<readonly Image[]>;
  /** Asked once a call is known to be valid, before it starts. */
  gate(call: ToolCall, signal: AbortSignal): Promise<{ readonly decision: Decision; readonly reason: string }>;
  /** Called after every tier 1 tool. Its events are stored together with the tool's result. */
  checkpoint(): Promise<readonly JournalEvent[]>;
  onNotice?(text: string): void;
}

export type AgentStep =
  | { readonly kind: "continue" }
  /** Every step gives this again, until the events of `reply` are appended. */
  | ({ readonly kind: "finished" } & Completion)
  /** The call was not started, and the next step asks the gate again. */
  | { readonly kind: "needs_approval"; readonly call: ToolCall; readonly reason: string }
  /** An {@link AgentStop} stands until `reply`. After a spent budget or a provider's failure, a step tries again. */
  | {
      readonly kind: "stopped";
      readonly cause: AgentStop["cause"] | "budget" | ModelFailure;
      readonly reason: string;
      readonly questions: readonly string[];
    };
