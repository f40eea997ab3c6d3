import type { Charge } from "../domain/conversation.js";
import { keyOf } from "../domain/digest.js";
import { clipMiddle } from "../domain/text.js";

export type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** Times are milliseconds since the epoch. */
export interface Span {
  readonly id: string;
  readonly parentId?: string;
  readonly name: string;
  readonly isClient?: boolean;
  readonly start: number;
  readonly end: number;
  readonly attributes: Attributes;
  /** A short, stable word for how it failed. */
  readonly error?: string;
}

const LONGEST_CONTENT = 16_000;

export const spanIdOf = (runId: string, ...place: readonly (string | number)[]): string =>
  keyOf("span", runId, place).slice(0, 16);

export const clipped = (text: string): string => clipMiddle(text, LONGEST_CONTENT);

/** A message in the conventions' JSON form. */
export function messageOf(role: string, text: string, more: readonly object[] = []): string {
  return JSON.stringify([{ role, parts: [...(text ? [{ type: "text", content: clipped(text) }] : []), ...more] }]);
}

export function usageOf(charges: readonly Charge[], prefix: "gen_ai" | "pullwright"): Attributes {
  const total = (field: keyof Charge["usage"]): number => charges.reduce((sum, { usage }) => sum + usage[field], 0);
  return {
    [`${prefix}.usage.input_tokens`]: total("inputTokens"),
    [`${prefix}.usage.output_tokens`]: total("outputTokens"),
    [`${prefix}.usage.cache_read.input_tokens`]: total("cacheReadTokens"),
    [`${prefix}.usage.cache_write.input_tokens`]: total("cacheWriteTokens"),
  };
}

export const costOf = (charges: readonly Charge[]): number => charges.reduce((sum, { costUsd }) => sum + costUsd, 0);
