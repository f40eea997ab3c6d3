import { Counter, exponentialBuckets, Gauge, Histogram, type Registry } from "prom-client";
import type { SandboxWatcher } from "../ports/telemetry.js";

export function sandboxMetrics(registry: Registry): SandboxWatcher {
  const about = (name: string, help: string) => ({ name: `pullwright_sandbox_${name}`, help, registers: [registry] });
  const running = new Gauge(about("commands_running", "Sandboxed commands that are running."));
  const commands = new Counter({
    ...about("commands_total", "Sandboxed commands, by how they ended: by themselves, at a limit, or with no result."),
    labelNames: ["ending"],
  });
  const duration = new Histogram({
    ...about("command_duration_seconds", "How long sandboxed commands took."),
    buckets: exponentialBuckets(0.1, 4, 8),
  });
  const cpu = new Counter(about("cpu_seconds_total", "CPU time of sandboxed commands."));
  const memory = new Gauge(about("memory_bytes", "Resident memory of the running sandboxed commands."));
  const peak = new Histogram({
    ...about("command_peak_memory_bytes", "The most resident memory that each sandboxed command was seen with."),
    buckets: exponentialBuckets(2 ** 24, 2, 11),
  });

  return () => {
    const seen = { cpuSeconds: 0, memoryBytes: 0, peakBytes: 0 };
    running.inc();
    return {
      used({ cpuSeconds, memoryBytes }) {
        // A process that ends unreaped takes its time out of the sum.
        cpu.inc(Math.max(0, cpuSeconds - seen.cpuSeconds));
        memory.inc(memoryBytes - seen.memoryBytes);
        seen.cpuSeconds = Math.max(seen.cpuSeconds, cpuSeconds);
        seen.memoryBytes = memoryBytes;
        seen.peakBytes = Math.max(seen.peakBytes, memoryBytes);
      },
      ended(result) {
        running.dec();
        memory.dec(seen.memoryBytes);
        commands.inc({ ending: result ? (result.stoppedBy ?? "exited") : "no_result" });
        if (result) duration.observe(result.durationMs / 1000);
        if (seen.peakBytes > 0) peak.observe(seen.peakBytes);
      },
    };
  };
}
