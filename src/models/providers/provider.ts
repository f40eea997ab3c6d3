import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { ProviderVariables } from "./variables.js";

/** One way to speak to a model. */
export interface Api {
  readonly model: LanguageModelV3;
  readonly options?: SharedV3ProviderOptions;
  /** Set on a message, it caches everything up to there. Absent where the provider caches by itself. */
  readonly cacheMark?: SharedV3ProviderOptions;
  /** Call ids may hold only letters, digits, `_` and `-`. */
  readonly plainCallIds?: boolean;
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
  /** Loads the provider's package. Gives the APIs that the server may have, the likeliest first. */
  connect(fetch: typeof globalThis.fetch): Promise<readonly [Api, ...Api[]]>;
}

/** Checks the variables that a model needs, without loading a package or sending a request. */
export type Provider = (name: string, variables: ProviderVariables) => Endpoint;
