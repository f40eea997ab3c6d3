import type { Usage } from "../domain/conversation.js";
import type { Pricing } from "./providers/provider.js";
import type { SelectedModel } from "./selection.js";

type Price = NonNullable<SelectedModel["override"]["usdPerMillionTokens"]>;

export interface ModelFacts {
  readonly pricing: Pricing;
  readonly contextTokens: number;
  readonly maxOutputTokens: number;
}

interface Listing {
  readonly pricing: Pricing;
  readonly contextTokens?: number;
}

/** Models that genai-prices does not list yet, at Anthropic's own prices. */
const RECENT_MODELS = [
  { name: "claude-sonnet-5-6", price: { input: 2, output: 10, cacheRead: 0.1 }, contextTokens: 1_000_000 },
  { name: "claude-opus-5-6", price: { input: 4, output: 20, cacheRead: 0.2 }, contextTokens: 1_000_000 },
];
/** What a cloud's regional endpoint adds to the maker's price. */
const RESALE_FACTOR = 1.1;
const CACHE_WRITE_FACTOR = 1.25;
const UNKNOWN_PRICE = { input: 15, output: 75, cacheRead: 1.5 };

/** Guesses by family, the first match winning. A provider's error corrects a limit that is too high. */
const FAMILY_LIMITS = [
  { family: /claude-[a-z]+-5/, context: 1_000_000, output: 128_000 },
  { family: /claude/, context: 200_000, output: 64_000 },
  { family: /gpt-[5-9]/, context: 400_000, output: 128_000 },
  { family: /gemini/, context: 1_000_000, output: 65_535 },
];
const OTHER_LIMITS = { context: 128_000, output: 16_384 };

/** A model's price and limits: from the settings, else as published, else a cautious guess. */
export async function lookUpModel(model: SelectedModel): Promise<ModelFacts> {
  const { name, override, endpoint } = model;
  const listing = recentListing(model) ?? (await publishedListing(model));
  const limits = FAMILY_LIMITS.find(({ family }) => family.test(name)) ?? OTHER_LIMITS;
  const declaredPrice = override.usdPerMillionTokens ?? (endpoint.free ? { input: 0, output: 0 } : undefined);
  return {
    pricing: declaredPrice ? flatPricing(declaredPrice, false) : (listing?.pricing ?? flatPricing(UNKNOWN_PRICE, true)),
    contextTokens: override.contextTokens ?? listing?.contextTokens ?? limits.context,
    maxOutputTokens: override.maxOutputTokens ?? limits.output,
  };
}

function recentListing({ name, endpoint }: SelectedModel): Listing | undefined {
  const recent = RECENT_MODELS.find((model) => name.includes(model.name));
  if (!recent) return undefined;
  const resold = endpoint.priceList !== "anthropic";
  return { ...recent, pricing: flatPricing(recent.price, resold, resold ? RESALE_FACTOR : 1) };
}

async function publishedListing({ name, endpoint }: SelectedModel): Promise<Listing | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const sample = calcPrice({ input_tokens: 1000, output_tokens: 1000 }, name, { providerId: endpoint.priceList });
  if (!sample?.input_price || !sample.output_price) return undefined;
  const provider = { ...sample.provider, models: [sample.model] };
  const costUsd = (usage: Usage): number => {
    const tokens = {
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
      cache_read_tokens: usage.cacheReadTokens,
      cache_write_tokens: usage.cacheWriteTokens,
    };
    return calcPrice(tokens, name, { provider })?.total_price ?? flatPricing(UNKNOWN_PRICE, true).costUsd(usage);
  };
  return { pricing: { costUsd, estimated: !endpoint.priceList }, contextTokens: sample.model.context_window };
}

function flatPricing(price: Price, estimated: boolean, factor = 1): Pricing {
  const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_FACTOR } = price;
  return {
    estimated,
    costUsd({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }) {
      const uncached = inputTokens - cacheReadTokens - cacheWriteTokens;
      const prompt = uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite;
      return ((prompt + outputTokens * output) * factor) / 1e6;
    },
  };
}
