import { z } from "zod";

const ALERTS = ["cost_anomaly", "hand_back_spike", "egress_refused"] as const;

export const telemetrySettings = z.strictObject({
  endpoint: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("An OTLP receiver over HTTP, such as http://localhost:4318. Unset, no trace is sent."),
  protocol: z.enum(["protobuf", "json"]).default("protobuf").describe("How traces are encoded."),
  samplePercent: z
    .number()
    .min(0)
    .max(100)
    .default(100)
    .describe("The share of runs that are traced step by step. The others still report cost, tokens and outcome."),
  content: z.boolean().default(false).describe("Put tickets, replies, and tools' input and output in traces."),
  alerts: z
    .array(z.enum(ALERTS))
    .default([...ALERTS])
    .describe("Those that are sent through service.notifications."),
});

export type TelemetrySettings = z.infer<typeof telemetrySettings>;
export type Alert = (typeof ALERTS)[number];
