import fc from "fast-check";
import { expect, test } from "vitest";
import { spansOf } from "../../src/telemetry/run-spans.js";
import { newRun } from "../support/runs.js";

const charged = (inputTokens) => ({
  type: "model_charged",
  charge: {
    model: "bedrock/a/b",
    usage: { inputTokens, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 },
    costUsd: 1,
    estimated: false,
  },
});
const activity = { kind: "read", target: "secret.js", result: "success" };
const READ = { type: "tool_finished", callId: "1", name: "read_file", output: "secret text", activity };
const WORK = { type: "stage_entered", stage: "work" };
const ENDED = { type: "run_ended", finalStatus: "ready_for_review", reason: "secret reason" };
const journalOf = (events) => events.map((event, index) => ({ ...event, seq: index + 1, at: 10 * (index + 1) }));
const runNamed = (id) => ({ ...newRun(id), createdAt: 0 });

test("however a run is cut into stretches and sampled, its spans hang together and its tokens add up", () => {
  const events = fc.array(fc.oneof(fc.nat(1000).map(charged), fc.constantFrom(READ, WORK, ENDED)), { minLength: 1 });
  const property = fc.property(events, fc.constantFrom(0, 100), (made, samplePercent) => {
    const journal = journalOf([...made, ENDED]);
    const rests = [0, ...journal.flatMap(({ type, seq }) => (type === "run_ended" ? seq : []))];
    const spans = rests
      .slice(1)
      .flatMap((seq, index) => spansOf(runNamed("a"), journal.slice(0, seq), rests[index], { samplePercent }));
    const ids = new Set(spans.map(({ id }) => id));
    expect(ids.size).toBe(spans.length);
    expect(spans.filter(({ parentId }) => !ids.has(parentId))).toHaveLength(1);
    expect(spans.filter(({ start, end }) => end < start)).toEqual([]);
    const tokens = spans.reduce((sum, { attributes }) => sum + (attributes["gen_ai.usage.input_tokens"] ?? 0), 0);
    expect(tokens).toBe(made.reduce((sum, { charge }) => sum + (charge?.usage.inputTokens ?? 0), 0));
  });
  fc.assert(property, { seed: 8 });
});

test("a share of runs is traced in depth, and every run tells its cost and outcome", () => {
  const journal = journalOf([WORK, charged(5), ENDED]);
  const traces = Array.from({ length: 1000 }, (_, id) => spansOf(runNamed(`${id}`), journal, 0, { samplePercent: 20 }));
  expect(traces.filter((spans) => spans.length > 1).length / 1000).toBeCloseTo(0.2, 1);
  for (const [root] of traces) {
    expect(root.attributes).toMatchObject({ "pullwright.cost_usd": 1, "pullwright.final_status": "ready_for_review" });
  }
});

test("steps are timed and named by the conventions, and content goes only on request", () => {
  const journal = journalOf([WORK, charged(5), READ, ENDED]);
  const spans = (content) => spansOf(runNamed("a"), journal, 0, { samplePercent: 100, content });
  expect(spans(false).slice(-2)).toMatchObject([
    { name: "chat a/b", start: 10, end: 20, attributes: { "gen_ai.provider.name": "aws.bedrock" } },
    { name: "execute_tool read_file", start: 20, end: 30 },
  ]);
  expect(JSON.stringify(spans(false))).not.toMatch(/secret|A bug/);
  expect(JSON.stringify(spans(true))).toMatch(/secret reason.*A bug.*secret text/);
});
