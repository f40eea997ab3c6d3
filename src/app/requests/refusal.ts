import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type ErrorKind, PullwrightError } from "../../domain/errors.js";
import { withCure } from "../../domain/machine-faults.js";

const STATUSES = {
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  usage: 400,
  config: 422,
  git: 422,
  remote: 502,
  sandbox: 503,
  workspace: 503,
  environment: 503,
  store: 503,
  store_unavailable: 503,
  lease_lost: 503,
} as const satisfies Record<ErrorKind, ContentfulStatusCode> & Record<string, ContentfulStatusCode>;

/** An answer that is no success. */
export class Refusal extends Error {
  constructor(
    readonly kind: keyof typeof STATUSES,
    message: string,
    readonly cure?: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }

  get status(): ContentfulStatusCode {
    return STATUSES[this.kind];
  }
}

export function tooMany(message: string, seconds: number): Refusal {
  return new Refusal("rate_limited", message, `Try again in ${seconds} s.`, { "retry-after": String(seconds) });
}

/** What a caller may learn of a failure. An unexpected one tells nothing. */
export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const known = withCure(error);
  if (known instanceof PullwrightError) return new Refusal(known.kind, known.message, known.cure);
  return new Refusal("internal", "The server failed.", "Its log has the cause. Recorded work is kept.");
}

/** For a `catch`, where a wrong call has a more exact status than 400. */
export const usageAs =
  (kind: Refusal["kind"]) =>
  (error: unknown): never => {
    throw error instanceof PullwrightError && error.kind === "usage"
      ? new Refusal(kind, error.message, error.cure)
      : error;
  };
