import type { Alert } from "../config/telemetry-settings.js";

/** Its texts are redacted and inert. */
export interface Notification {
  /** The same if it has to be sent again. */
  readonly id: string;
  readonly event: "approval_needed" | "handed_back" | "blocked" | "ready_for_review" | "canary_withdrawn" | Alert;
  readonly runId: string;
  readonly repository: string;
  readonly title: string;
  readonly reason: string;
  readonly questions: readonly string[];
  readonly ticketUrl?: string;
  readonly pullRequestUrl?: string;
}

export interface Notifier {
  /** Stable across restarts, and no secret. */
  readonly name: string;
  /** Every failure is a `RemoteError`. */
  send(notification: Notification): Promise<void>;
}
