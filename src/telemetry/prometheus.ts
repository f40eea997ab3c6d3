import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from "prom-client";
import type { JournalEntry } from "../domain/journal.js";
import type { RunKind } from "../domain/run.js";
import type { Metrics } from "../ports/telemetry.js";
import { sandboxMetrics } from "./sandbox-metrics.js";

/** No label names a repository or a run, or holds what a model wrote: their values have no bound. */
export function createPrometheusMetrics(registry = new Registry()): Metrics {
  const about = (name: string, help: string) => ({ name: `pullwright_${name}`, help, registers: [registry] });
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ ...about(`${name}_total`, help), labelNames });

  const endings = counter("run_stops", "Times that a run ended or stopped for a person.", "kind", "status", "cause");
  const outcomes = counter("pull_requests", "Agent pull requests that were merged, closed or reverted.", "outcome");
  const proofs = counter("proofs", "Proofs, by verdict.", "verdict");
  const findings = counter("review_findings", "Findings that reviews reported.", "evidence");
  const tools = counter("tool_calls", "The agent's tool calls.", "activity", "result");
  const refusals = counter("egress_refusals", "Hosts that a sandbox was refused, once for each run.");
  const cost = counter("model_cost_usd", "Model cost in US dollars.", "kind", "model");
  const tokens = counter(
    "model_tokens",
    "Tokens. Input includes those read from and written to the cache.",
    "model",
    "type",
  );
  const failures = counter("model_failures", "Model requests that failed after their retries.", "failure");
  const latency = new Histogram({
    ...about("model_request_duration_seconds", "How long model requests took, with their retries."),
    labelNames: ["model"],
    buckets: exponentialBuckets(0.5, 2, 11),
  });
  const queue = new Gauge({ ...about("runs", "Runs that are queued or running."), labelNames: ["state"] });
  const pauses = new Gauge({
    ...about("queue_pauses", "Limits and outages that hold work back."),
    labelNames: ["cause"],
  });
  const failing = new Gauge({
    ...about("poll_failing", "1 for each forge or tracker whose latest poll for tickets failed."),
    labelNames: ["connection"],
  });
  const depth = new Gauge({
    ...about("queue_depth", "Runs that need a worker now: under way, or due and held back by no limit."),
    labelNames: ["kind"],
  });
  const memory = new Gauge({ name: "process_resident_memory_bytes", help: "Resident memory.", registers: [registry] });
  const requestedAt = new Map<string, number>();

  function observe(runId: string, kind: RunKind, entry: JournalEntry): void {
    switch (entry.type) {
      case "model_requested":
        return void requestedAt.set(runId, entry.at);
      case "model_replied":
        latency.observe({ model: entry.model }, (entry.at - (requestedAt.get(runId) ?? entry.at)) / 1000);
        return void requestedAt.delete(runId);
      case "model_failed":
        return void failures.inc({ failure: entry.failure });
      case "model_charged": {
        const { model, usage, costUsd } = entry.charge;
        cost.inc({ kind, model }, costUsd);
        tokens.inc({ model, type: "input" }, usage.inputTokens);
        tokens.inc({ model, type: "output" }, usage.outputTokens);
        tokens.inc({ model, type: "cache_read" }, usage.cacheReadTokens);
        return void tokens.inc({ model, type: "cache_write" }, usage.cacheWriteTokens);
      }
      case "tool_finished":
        return void tools.inc({ activity: entry.activity.kind, result: entry.activity.result });
      case "proof_recorded":
        return void proofs.inc({ verdict: entry.proof.verdict });
      case "review_completed":
        for (const { evidence } of entry.review.findings) findings.inc({ evidence });
        return;
      case "egress_refused":
        return void refusals.inc();
      case "outcome_recorded":
        return void outcomes.inc({ outcome: entry.outcome.reverted ? "reverted" : entry.outcome.state });
      case "approval_requested":
        return void endings.inc({ kind, status: "needs_human", cause: "approval" });
      case "run_following":
      case "run_ended":
        requestedAt.delete(runId);
        return void endings.inc({ kind, status: entry.finalStatus, cause: entry.handBack?.cause ?? "none" });
    }
  }

  return {
    observe,
    watchSandbox: sandboxMetrics(registry),
    async render(state) {
      if (state) {
        queue.set({ state: "queued" }, state.queued);
        queue.set({ state: "running" }, state.running);
        pauses.reset();
        for (const { cause } of state.paused) pauses.inc({ cause });
        failing.reset();
        for (const { connection } of state.pollFailures ?? []) failing.set({ connection }, 1);
        for (const [kind, count] of Object.entries(state.depth ?? {})) depth.set({ kind }, count);
      }
      memory.set(process.memoryUsage.rss());
      return { text: await registry.metrics(), contentType: registry.contentType };
    },
  };
}
