import type { AnswerForm } from "../domain/answer-form.js";
import type { OpenBatch } from "../domain/batch.js";
import type { AssistantMessage, Charge, Message, ToolSpec } from "../domain/conversation.js";
import type { Image } from "../domain/image.js";

export type ModelRole = "strong" | "small";

export interface ModelInfo {
  /** `provider/name`. */
  readonly id: string;
  readonly contextTokens: number;
  readonly maxOutputTokens: number;
  /** It is too weak to choose its own tools, and is led through a fix step by step. */
  readonly guided?: boolean;
  readonly takesBatches?: boolean;
  /** The most that a call of this size can cost, on this model or a fallback. */
  maxCostUsd(inputTokens: number, outputTokens: number): number;
}

export interface BatchRequest extends OpenBatch {
  /** It has never been submitted. */
  readonly isNew?: boolean;
}

export interface ModelRequest {
  readonly role: ModelRole;
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  readonly messages: readonly Message[];
  /** Shown with the first message. A model that turns them down is asked without them. */
  readonly images?: readonly Image[];
  /** The reply is held to it where the provider can do that. The last message must ask for it too. */
  readonly form?: AnswerForm;
  /** Submits the request to a batch, or looks at how it stands, with no retry or fallback. */
  readonly batch?: BatchRequest;
  readonly maxOutputTokens: number;
  readonly signal: AbortSignal;
  /** No retry starts once this request's charges reach it. */
  readonly remainingUsd: number;
  /** Tells a watching person of a retry or a fallback. */
  onNotice?(text: string): void;
}

export type ModelFailure =
  | "rate_limited"
  | "unavailable"
  | "context_overflow"
  | "unauthorized"
  | "spend_limit"
  | "refused"
  | "rejected"
  /** A local model could not be fetched or loaded. */
  | "cannot_run"
  /** It is in a batch that has not ended. */
  | "pending"
  | "aborted";

/** `charges` holds every billed attempt, the failed ones too. */
export type ModelOutcome = { readonly charges: readonly Charge[] } & (
  | {
      readonly ok: true;
      readonly model: string;
      readonly message: AssistantMessage;
      /** The reply hit the output allowance, so its last call may be incomplete. */
      readonly truncated: boolean;
    }
  | { readonly ok: false; readonly failure: ModelFailure; readonly reason: string; readonly batchId?: string }
);

export interface ModelGateway {
  /** Undefined when no model has that role. */
  describe(role: ModelRole): ModelInfo | undefined;
  /** Retries and falls back within bounds. A provider's failure is a value, never an exception. */
  complete(request: ModelRequest): Promise<ModelOutcome>;
}
