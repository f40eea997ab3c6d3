import type { LanguageModelV3, LanguageModelV3CallOptions, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { ModelSettings } from "../../config/model-settings.js";
import type { AssistantMessage, Charge, Usage } from "../../domain/conversation.js";
import type { ModelRequest } from "../../ports/model.js";
import type { BatchApi } from "../batch/batch-api.js";
import type { Problem } from "../problem.js";
import type { ProviderVariables } from "./variables.js";

export interface Pricing {
  costUsd(usage: Usage): number;
  /** The provider's own price is not known. */
  readonly estimated: boolean;
}

/** One way to speak to a model. */
export interface Api {
  readonly model: LanguageModelV3;
  readonly options?: SharedV3ProviderOptions;
  /** Set on a message, it caches everything up to there. Absent where the provider caches by itself. */
  readonly cacheMark?: SharedV3ProviderOptions;
  /** Call ids may hold only letters, digits, `_` and `-`. */
  readonly plainCallIds?: boolean;
  /** In place of the usual way to make a request. */
  attempt?(call: Call): Promise<Attempt>;
}

export type Attempt = { readonly charge?: Charge } & (
  | { readonly problem: Problem }
  | { readonly problem?: undefined; readonly message: AssistantMessage; readonly truncated: boolean }
);

export interface Call {
  readonly modelId: string;
  readonly api: Api;
  readonly pricing: Pricing;
  readonly request: ModelRequest;
  readonly options: LanguageModelV3CallOptions;
  readonly estimatedInputTokens: number;
}

export interface Endpoint {
  readonly url: string;
  /** The provider's id in genai-prices. */
  readonly priceList?: string;
  readonly free?: boolean;
  /** The window that the server is known to run with. */
  readonly contextTokens?: number;
  /** Present where the server speaks OpenAI's API, and so may give embeddings. */
  readonly compatible?: { readonly apiKey?: string; readonly headers?: Record<string, string> };
  /** In place of the model's name in its id. */
  readonly shownName?: string;
  readonly guided?: boolean;
  batchApi?(): Promise<BatchApi>;
  /** For a model on this machine: says in a few words how it would run, or throws a `config` error. */
  check?(): Promise<string>;
  /** Loads the provider's package. Gives the APIs that the server may have, the likeliest first. */
  connect(fetch: typeof globalThis.fetch): Promise<readonly [Api, ...Api[]]>;
}

/** Checks the variables that a model needs, without loading a package or sending a request. */
export type Provider = (
  name: string,
  variables: ProviderVariables,
  override: ModelSettings["overrides"][string],
) => Endpoint;
