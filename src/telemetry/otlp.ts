import { ROOT_CONTEXT, SpanKind, SpanStatusCode, TraceFlags, trace } from "@opentelemetry/api";
import { resourceFromAttributes } from "@opentelemetry/resources";
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  type ReadableSpan,
  type SpanExporter,
} from "@opentelemetry/sdk-trace-base";
import type { TelemetrySettings } from "../config/telemetry-settings.js";
import { explain, PullwrightError } from "../domain/errors.js";
import { traceIdOf } from "../domain/trace-id.js";
import type { Tracer } from "../ports/telemetry.js";
import { spansOf } from "./run-spans.js";
import type { Span } from "./span.js";

/** With content, this stays under the 4 MB that receivers commonly take. */
const SPANS_AT_ONCE = 100;
const TIMEOUT_MS = 5000;

export async function createOtlpTracer(endpoint: string, settings: TelemetrySettings): Promise<Tracer> {
  const { OTLPTraceExporter } =
    settings.protocol === "json"
      ? await import("@opentelemetry/exporter-trace-otlp-http")
      : await import("@opentelemetry/exporter-trace-otlp-proto");
  const url = `${endpoint.replace(/\/+$/, "").replace(/\/v1\/traces$/, "")}/v1/traces`;
  const exporter = new OTLPTraceExporter({ url, timeoutMillis: TIMEOUT_MS });
  return {
    async send(run, entries, afterSeq) {
      const spans = recorded(traceIdOf(run.id), spansOf(run, entries, afterSeq, settings));
      for (let sent = 0; sent < spans.length; sent += SPANS_AT_ONCE) {
        await exportSpans(exporter, spans.slice(sent, sent + SPANS_AT_ONCE));
      }
    },
    close: () => exporter.shutdown(),
  };
}

/** Has the SDK make spans that have long ended, under ids of our own. */
function recorded(traceId: string, spans: readonly Span[]): ReadableSpan[] {
  const ended: ReadableSpan[] = [];
  let nextId = "";
  const nothing = async (): Promise<void> => {};
  const tracer = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "pullwright" }),
    sampler: new AlwaysOnSampler(),
    idGenerator: { generateTraceId: () => traceId, generateSpanId: () => nextId },
    spanProcessors: [{ onStart() {}, onEnd: (span) => ended.push(span), forceFlush: nothing, shutdown: nothing }],
  }).getTracer("pullwright");
  for (const { id, parentId, name, isClient, start, end, attributes, error } of spans) {
    nextId = id;
    const parent = parentId && { traceId, spanId: parentId, traceFlags: TraceFlags.SAMPLED };
    const span = tracer.startSpan(
      name,
      { kind: isClient ? SpanKind.CLIENT : SpanKind.INTERNAL, startTime: new Date(start), attributes },
      parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
    );
    if (error) span.setAttribute("error.type", error).setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(end));
  }
  return ended;
}

function exportSpans(exporter: SpanExporter, spans: ReadableSpan[]): Promise<void> {
  return new Promise((resolve, reject) =>
    exporter.export(spans, ({ code, error }) => {
      if (code === 0) return resolve();
      const cure = "Check telemetry.endpoint. The trace is sent again later.";
      reject(new PullwrightError("remote", `The OTLP receiver did not take a trace: ${explain(error)}`, cure));
    }),
  );
}
