/** `usage` and `config` are the caller's to fix; the others name the part that failed. `store_unavailable` passes. */
export type ErrorKind =
  | "usage"
  | "config"
  | "sandbox"
  | "git"
  | "workspace"
  | "environment"
  | "store"
  | "store_unavailable"
  | "remote"
  | "lease_lost";

/** An expected failure, with a cause that a person can read and, where one is known, its cure. */
export class PullwrightError extends Error {
  override readonly name = "PullwrightError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    readonly cure?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function isErrorOfKind(error: unknown, ...kinds: ErrorKind[]): error is PullwrightError {
  return error instanceof PullwrightError && kinds.includes(error.kind);
}

/** The cause and the cure as one text. */
export function explain(error: unknown): string {
  if (error instanceof PullwrightError && error.cure) return `${error.message}\n${error.cure}`;
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
