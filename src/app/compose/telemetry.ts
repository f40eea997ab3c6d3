import { installationSettings, type SettingsLayer } from "../../config/settings-files.js";
import { lazy } from "../../domain/lazy.js";
import type { Metrics, Telemetry, Tracer } from "../../ports/telemetry.js";

export function composeTelemetry(operator: SettingsLayer): Telemetry {
  let metrics: Metrics | undefined;
  let tracer: Tracer | undefined;
  return {
    tracer: lazy(async () => {
      const { telemetry } = installationSettings(operator);
      if (!telemetry.endpoint) return undefined;
      tracer = await (await import("../../telemetry/otlp.js")).createOtlpTracer(telemetry.endpoint, telemetry);
      return tracer;
    }),
    metrics: lazy(async () => {
      metrics = (await import("../../telemetry/prometheus.js")).createPrometheusMetrics();
      return metrics;
    }),
    metered: (sandbox) => ({
      ...sandbox,
      async run(command) {
        const watch = metrics?.watchSandbox();
        const result = await sandbox.run({ ...command, onUsage: watch?.used }).catch((error: unknown) => {
          watch?.ended();
          throw error;
        });
        watch?.ended(result);
        return result;
      },
    }),
    close: async () => tracer?.close(),
  };
}
