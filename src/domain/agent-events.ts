import type { AssistantMessage, Charge, Json, ToolCall, ToolSpec } from "./conversation.js";

export interface Activity {
  readonly kind: "read" | "search" | "edit" | "command" | "test" | "ci" | "handoff";
  readonly target: string;
  readonly result: "success" | "failed" | "blocked" | "skipped";
}

export interface Plan {
  readonly summary: string;
  readonly files: readonly string[];
}

/** What the agent says of a change that it holds to be done. */
export interface Completion {
  readonly title: string;
  readonly summary: string;
  readonly risks: readonly string[];
}

/** An end that stands until a person answers it. */
export interface AgentStop {
  readonly cause: "handed_back" | "scope" | "low_confidence" | "stuck" | "context" | "refused";
  readonly reason: string;
  readonly questions: readonly string[];
}

export type GuidedStep = "place" | "plan" | "test" | "fix" | "finish";

/** The part of a journal from which the agent's conversation is rebuilt. */
export type AgentEvent =
  /** Starts the conversation, or a new segment of it after compaction. */
  | {
      readonly type: "segment_started";
      readonly system: string;
      readonly tools: readonly ToolSpec[];
      readonly opening: string;
      readonly guided?: boolean;
    }
  /** What a guide asks of the model in the request that follows. */
  | { readonly type: "guide_asked"; readonly step: GuidedStep; readonly text: string }
  /** The calls that a guide makes, from the model's answer or because only they can come next. */
  | { readonly type: "calls_directed"; readonly step: GuidedStep; readonly calls: readonly ToolCall[] }
  /** The request before it is about to be put in a batch, under this key. */
  | { readonly type: "batch_opened"; readonly model: string; readonly key: string }
  | { readonly type: "batch_submitted"; readonly id: string }
  /** With a `problem`, it gave no answer. */
  | { readonly type: "batch_closed"; readonly problem?: string }
  /** The work begins anew from the base. `reason` is why the last attempt was left, and `publishable` that it passed. */
  | {
      readonly type: "attempt_started";
      readonly attempt: number;
      readonly reason: string;
      readonly publishable: boolean;
    }
  /** No later attempt was proven, so the run goes back to this one's change. */
  | { readonly type: "attempt_restored"; readonly attempt: number }
  | { readonly type: "message_added"; readonly text: string }
  | {
      readonly type: "model_requested";
      readonly model: string;
      readonly reservedUsd: number;
      /** What the request is taken to have cost if no outcome is ever recorded. */
      readonly ifLost?: Charge;
    }
  | { readonly type: "model_charged"; readonly charge: Charge }
  | {
      readonly type: "model_replied";
      readonly model: string;
      readonly message: AssistantMessage;
      readonly truncated?: boolean;
    }
  | { readonly type: "model_failed"; readonly failure: string; readonly reason: string }
  | { readonly type: "tool_started"; readonly callId: string; readonly name: string; readonly input: Json }
  | {
      readonly type: "tool_finished";
      readonly callId: string;
      readonly name: string;
      readonly output: string;
      readonly activity: Activity;
      /** Equal for calls that had the same input and the same answer. */
      readonly repeatKey?: string;
      /** Equal for calls that failed on the same error. */
      readonly errorKey?: string;
    }
  /** The open `finish` call awaits the harness's answer. */
  | { readonly type: "finish_requested"; readonly completion: Completion }
  | { readonly type: "diff_reviewed"; readonly changedLines: number }
  | { readonly type: "agent_stopped"; readonly stop: AgentStop }
  /** The harness or a person has answered a finish or a stop. */
  | { readonly type: "agent_answered"; readonly text: string }
  | { readonly type: "plan_set"; readonly plan: Plan }
  | { readonly type: "instructions_loaded"; readonly paths: readonly string[] };
