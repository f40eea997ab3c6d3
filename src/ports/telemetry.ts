import type { CommandResult } from "../domain/command.js";
import type { JournalEntry } from "../domain/journal.js";
import type { Run, RunKind } from "../domain/run.js";
import type { Sandbox, SandboxUsage } from "./sandbox.js";

export interface Tracer {
  /** Sends the entries after `afterSeq` as part of the run's one trace. The same entries always give the same spans. */
  send(run: Run, entries: readonly JournalEntry[], afterSeq: number): Promise<void>;
  close(): Promise<void>;
}

/** Is told of each sandboxed command as it starts. */
export type SandboxWatcher = () => {
  used(usage: SandboxUsage): void;
  /** Without a result, the command was aborted or its sandbox failed. */
  ended(result?: CommandResult): void;
};

export interface QueueState {
  readonly queued: number;
  readonly running: number;
  readonly paused: readonly { readonly cause: string }[];
  readonly pollFailures?: readonly { readonly connection: string }[];
  readonly depth?: Readonly<Record<RunKind, number>>;
}

/** What this process has done since it started. */
export interface Metrics {
  observe(runId: string, kind: RunKind, entry: JournalEntry): void;
  readonly watchSandbox: SandboxWatcher;
  /** In Prometheus's text format. A worker has no queue to give. */
  render(queue?: QueueState): Promise<{ readonly text: string; readonly contentType: string }>;
}

export interface Telemetry {
  /** Undefined unless the settings name a receiver. */
  tracer(): Promise<Tracer | undefined>;
  /** Counts from the first call on. */
  metrics(): Promise<Metrics>;
  metered(sandbox: Sandbox): Sandbox;
  close(): Promise<void>;
}
