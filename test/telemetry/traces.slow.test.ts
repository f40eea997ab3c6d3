import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { fixScene, MODEL } from "../support/fix-scene.js";
import { writeFiles } from "../support/folders.js";
import { startReceiver } from "../support/receiver.js";
import { call, following, HONEST_FIX, TICKET } from "../support/scripted-fix.js";
import { startServe } from "../support/served.js";

const spansIn = (received) =>
  received
    .flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans)
    .map((span) => ({
      ...span,
      attributes: Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
    }));
const total = (spans, name) => spans.reduce((sum, { attributes }) => sum + Number(attributes[name] ?? 0), 0);

test("a run that was killed, handed back and answered is one trace, whose tokens are those that were billed", async () => {
  // The first trace is refused, and so has to be sent again.
  const receiver = await startReceiver([400]);
  const script = following([
    call("run", { command: "true" }),
    call("hand_back", { reason: "Which sign?" }),
    ...HONEST_FIX,
  ]);
  let requests = 0;
  const scene = await fixScene({
    settings: `telemetry: { endpoint: "${receiver.url}", protocol: json }`,
    script(request) {
      if (++requests === 2) first.child.kill("SIGKILL");
      return { ...script(request), usage: { inputTokens: 100, cacheReadTokens: 900, outputTokens: 7 } };
    },
  });
  const first = scene.start(["run", TICKET, ...MODEL]);
  expect((await first.ended).signal).toBe("SIGKILL");
  const handedBack = await scene.run();
  expect(handedBack.stderr).toContain("trace will be sent with the next");
  const { json: record } = await scene.pullwright("runs", "revise", handedBack.json.runId, "Plus.", "--json");
  expect(record.finalStatus).toBe("ready_for_review");

  const replies = requests - 1;
  const spans = spansIn(receiver.received.slice(1));
  const ids = new Set(spans.map(({ spanId }) => spanId));
  expect(ids.size).toBe(spans.length);
  expect(new Set(spans.map(({ traceId }) => traceId)).size).toBe(1);
  expect(spans.filter(({ parentSpanId }) => !ids.has(parentSpanId))).toMatchObject([
    {
      name: "invoke_agent pullwright-fix",
      attributes: { "pullwright.cause": "handed_back", "pullwright.restarts": 1 },
    },
  ]);
  expect(spans.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["prepare", "chat claude-sonnet-5-6", "execute_tool edit_file", "proof"]),
  );
  const exported = (await scene.pullwright("audit", "export")).stdout.trim().split("\n");
  const charges = exported.flatMap((line) => JSON.parse(line).detail.charge ?? []);
  expect(total(spans, "gen_ai.usage.input_tokens")).toBe(
    charges.reduce((sum, { usage }) => sum + usage.inputTokens, 0),
  );
  expect(total(spans, "gen_ai.usage.output_tokens")).toBe(7 * replies);
  expect(total(spans, "gen_ai.usage.cache_read.input_tokens")).toBe(900 * replies);
  expect(total(spans, "pullwright.cost_usd")).toBeCloseTo(record.costUsd, 9);
  expect(JSON.stringify(spans)).not.toMatch(/src\/add\.js|Which sign/);
});

test("the service's metrics pass promtool, its log is JSON, and it sends traces as protobuf", async () => {
  const receiver = await startReceiver();
  const scene = await fixScene({
    script: following([call("run", { command: "sleep 0.5" }), call("hand_back", { reason: "No." })]),
  });
  const settings = {
    telemetry: { endpoint: receiver.url },
    service: { retrySeconds: 0.1 },
    models: { strong: [MODEL[1]] },
    server: { repositories: [scene.folder] },
  };
  writeFiles(scene.home, { "config.yml": JSON.stringify(settings) });
  const served = await startServe({ home: scene.home, variables: scene.model.variables }, 0, ["--log-format", "json"]);
  onTestFinished(() => served.stop());
  const { json: record, stderr } = await scene.run("--server", served.url, "--repo", scene.folder);
  expect(record.finalStatus, stderr).toBe("needs_human");

  const metrics = await (await fetch(`${served.url}/metrics`)).text();
  execFileSync("promtool", ["check", "metrics"], { input: metrics });
  expect(metrics).toContain('pullwright_run_stops_total{kind="fix",status="needs_human",cause="handed_back"} 1');
  expect(metrics).toMatch(/^pullwright_sandbox_command_peak_memory_bytes_sum [1-9]/m);
  expect(metrics).toContain("pullwright_sandbox_memory_bytes 0\n");
  expect(Number(/^pullwright_model_cost_usd_total\S+ (\S+)/m.exec(metrics)[1])).toBeCloseTo(record.costUsd, 9);
  expect((await fetch(`${served.url}/metrics`, { headers: { origin: "http://example.com" } })).status).toBe(403);

  await expect
    .poll(() => receiver.received[0]?.headers["content-type"], { timeout: 60_000 })
    .toBe("application/x-protobuf");
  const lines = served.output.stderr
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const ending = lines.find(({ event }) => event === "run_ended");
  expect(ending).toMatchObject({ level: "info", runId: record.runId, cause: "handed_back" });
  expect(receiver.received[0].body.toString("hex")).toContain(ending.traceId);
});
