import { z } from "zod";

const price = z.number().nonnegative();

const server = z.strictObject({
  baseUrl: z.url({ protocol: /^https?$/ }).describe("The address before /chat/completions."),
  keyVariable: z.string().min(1).optional().describe("The variable that holds the bearer key."),
  headers: z
    .record(z.string().regex(/^[\w-]+$/), z.string())
    .default({})
    .describe("Sent with each request. ${NAME} stands for a variable."),
  free: z.boolean().default(false).describe("Its models cost nothing."),
});

const override = z.strictObject({
  usdPerMillionTokens: z
    .strictObject({
      input: price,
      output: price,
      cacheRead: price.optional().describe("Default: as `input`."),
      cacheWrite: price.optional().describe("Default: 1.25 times `input`."),
    })
    .optional()
    .describe("Its price."),
  contextTokens: z.int().positive().optional().describe("The context window."),
  maxOutputTokens: z.int().positive().optional().describe("The longest reply."),
  guided: z.boolean().optional().describe("Lead it through a fix step by step. Default: true for a small local model."),
});

export const modelSettings = z.strictObject({
  strong: z.array(z.string()).default([]).describe("provider/name for the agent; later ones are fallbacks."),
  small: z.array(z.string()).default([]).describe("provider/name for triage; later ones are fallbacks."),
  embeddings: z
    .string()
    .regex(/^[\w.-]+\/\S+$/, "Write it as provider/name, such as local/Xenova/all-MiniLM-L6-v2")
    .optional()
    .describe("provider/name, or local/NAME, of a model that reorders a search's best files by meaning."),
  batch: z
    .boolean()
    .default(false)
    .describe("Send the agent's requests through the provider's batch API: half the price, and up to a day for each."),
  timeoutSeconds: z.number().positive().max(86_400).default(600).describe("The longest silence from a provider."),
  retrySeconds: z.number().nonnegative().max(86_400).default(30).describe("The most that a request waits to retry."),
  servers: z
    .record(z.string().regex(/^[a-z][a-z0-9._-]*$/), server)
    .default({})
    .describe("OpenAI-compatible servers, each used as a provider under its lower-case name."),
  overrides: z
    .record(z.string().regex(/^(?:[a-z0-9._-]+\/\S+|local\/.+)$/), override)
    .default({})
    .describe("Prices and limits, by provider/name."),
});

export type ModelSettings = z.infer<typeof modelSettings>;
