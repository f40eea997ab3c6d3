import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Api, Provider } from "./provider.js";

export const anthropic: Provider = (name, variables) => {
  const apiKey = variables.secret("ANTHROPIC_API_KEY");
  const base = variables.url("ANTHROPIC_BASE_URL") ?? "https://api.anthropic.com";
  const url = base.endsWith("/v1") ? base : `${base}/v1`;
  return {
    url,
    priceList: "anthropic",
    batchApi: async () => (await import("../batch/anthropic-batches.js")).anthropicBatches,
    async connect(fetch) {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return [messagesApi(createAnthropic({ apiKey, baseURL: url, fetch })(name))];
    },
  };
};

export function messagesApi(model: LanguageModelV3): Api {
  return { model, cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } }, plainCallIds: true };
}
