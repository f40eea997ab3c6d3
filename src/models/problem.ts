import { head } from "../domain/text.js";
import type { ModelFailure } from "../ports/model.js";

/** Why an attempt failed, and what the provider's answer teaches. Nothing else reads an error's text. */
export interface Problem {
  readonly failure: ModelFailure;
  readonly detail: string;
  readonly status?: number;
  readonly retryAfterMs?: number;
  readonly silent?: boolean;
  readonly contextTokens?: number;
  readonly inputTokens?: number;
  readonly maxOutputTokens?: number;
  /** Earlier thinking no longer matches the conversation around it. */
  readonly staleThinking?: boolean;
}

/** All that an error and those inside it say. Providers nest them in many ways. */
interface Evidence {
  status?: number;
  headers?: Record<string, string>;
  readonly codes: string[];
  readonly messages: string[];
  readonly numbers: Record<string, number>;
}

const FAILURE_BY_CODE: readonly (readonly [ModelFailure, RegExp])[] = [
  ["spend_limit", /spend_limit|^(insufficient_quota|billing_\w+|budget_exceeded)$/],
  ["context_overflow", /^(context_length_exceeded|exceed_context_size_error|request_too_large)$/],
  ["refused", /^(content_filter|content_policy_violation)$/],
  ["unauthorized", /^(authentication_error|permission_error|invalid_api_key)$/],
  ["rate_limited", /^(rate_limit_error|rate_limit_exceeded|throttlingException)$/i],
];
/** For the answers that have no code of their own. */
const FAILURE_BY_TEXT: readonly (readonly [ModelFailure, RegExp])[] = [
  ["spend_limit", /reached your specified|credit balance is too low/i],
  [
    "context_overflow",
    /(prompt|input) is too long|maximum (context|model) length|exceeds? (the )?(available )?context|input token count.{0,20} exceeds/i,
  ],
];
const WINDOW = /(?:> |context length is (?:only )?|tokens allowed \()(\d+)/;
const INPUT = /(?:too long: |context limit: )(\d+)|\b(\d+) (?:in the messages|input tokens)/;
const OUTPUT_LIMIT = /(?:max_tokens: \d+ > |supports at most |exceeds the model limit of )(\d+)/;
const STALE_THINKING = /bound to a different conversation|invalid `signature`|encrypted content .{0,200}could not be/i;

export function classify(error: unknown): Problem {
  // These quote the reply, whose words are the model's and no verdict of the provider's.
  if (error instanceof Error && /^AI_(TypeValidation|JSONParse)Error$/.test(error.name)) {
    return { failure: "unavailable", detail: "its reply could not be parsed" };
  }
  const evidence: Evidence = { codes: [], messages: [], numbers: {} };
  gather(error, evidence, 0);
  const { status, codes, messages, numbers } = evidence;
  if (codes.some((code) => /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(code))) {
    return { failure: "unavailable", detail: "it was silent for longer than models.timeoutSeconds", silent: true };
  }
  const text = messages.at(-1) || codes.at(-1) || "no reason given";
  const failure = failureOf(evidence, text);
  const problem = { failure, status, detail: status ? `HTTP ${status}: ${text}` : text };
  if (failure === "context_overflow") {
    const contextTokens = numbers.n_ctx ?? numberIn(text, WINDOW);
    return { ...problem, contextTokens, inputTokens: numbers.n_prompt_tokens ?? numberIn(text, INPUT) };
  }
  if (failure === "rejected") {
    return { ...problem, maxOutputTokens: numberIn(text, OUTPUT_LIMIT), staleThinking: STALE_THINKING.test(text) };
  }
  return { ...problem, retryAfterMs: retryAfterMs(evidence.headers) };
}

/** Servers without sight word their refusal in many ways, and some give it as an error of their own. */
export const mayBeAboutImages = ({ failure, status, detail }: Problem): boolean =>
  failure === "rejected" ||
  status === 413 ||
  (failure === "unavailable" && /\b(?:image|vision|multi-?modal)/i.test(detail));

function failureOf({ status, codes }: Evidence, text: string): ModelFailure {
  const byCode = FAILURE_BY_CODE.find(([, pattern]) => codes.some((code) => pattern.test(code)));
  if (byCode) return byCode[0];
  if (status === 429) return "rate_limited";
  const byText = FAILURE_BY_TEXT.find(([, pattern]) => pattern.test(text));
  if (byText) return byText[0];
  if (status === 401 || status === 403) return "unauthorized";
  if (status === 402) return "spend_limit";
  if (status === 413) return "context_overflow";
  if (status === undefined) return "unavailable";
  return status === 408 || status === 409 || (status >= 500 && status !== 501) ? "unavailable" : "rejected";
}

function gather(value: unknown, evidence: Evidence, depth: number): void {
  if (typeof value === "string" && value) evidence.messages.push(head(value, 4000));
  if (typeof value !== "object" || value === null || depth > 6) return;
  const fields = value as Record<string, unknown>;
  if (typeof fields.statusCode === "number" && fields.statusCode >= 300) evidence.status ??= fields.statusCode;
  if (fields.responseHeaders) evidence.headers ??= fields.responseHeaders as Record<string, string>;
  for (const code of [fields.type, fields.code, fields.error_code]) {
    if (typeof code === "string") evidence.codes.push(code);
  }
  for (const [name, number] of Object.entries(fields)) {
    if (typeof number === "number" && number > 0) evidence.numbers[name] = number;
  }
  const body = typeof fields.responseBody === "string" ? parseJson(fields.responseBody) : undefined;
  // From the outside in, so the last message is the root cause.
  const { message, cause, response, detail, error, details, 0: first } = fields;
  for (const inner of [message, cause, body, response, detail, error, details, first])
    gather(inner, evidence, depth + 1);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function numberIn(text: string, pattern: RegExp): number | undefined {
  return Number(pattern.exec(text)?.slice(1).find(Boolean)) || undefined;
}

function retryAfterMs(headers: Record<string, string> = {}): number | undefined {
  const after = headers["retry-after"] ?? "";
  const readings = [Number(headers["retry-after-ms"]), Number(after) * 1000];
  if (/[a-z]/i.test(after)) readings.push(Date.parse(after) - Date.now());
  return readings.find((ms) => ms > 0);
}
