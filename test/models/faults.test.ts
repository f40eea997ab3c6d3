import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { proxyFor } from "../../src/config/proxy.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { type FakeAnswer, serveJson } from "../support/fake-model-server.js";
import { startFakeOpenAi } from "../support/fake-openai.js";
import { collectGarbage } from "../support/garbage.js";
import { closedAfterTest, converse, gatewayFor, READ, request, type Settings, SONNET } from "./harness.js";

const OPUS = "anthropic/claude-opus-5-6";
const ONE_DOLLAR = { inputTokens: 500_000, outputTokens: 0 };

/** A gateway whose provider gives these answers in turn, and then the last one for ever. */
async function facing(answers: FakeAnswer[], settings: Settings = {}) {
  let next = 0;
  const fake = await closedAfterTest(startFakeAnthropic(() => answers[Math.min(next++, answers.length - 1)] ?? {}));
  return { fake, gateway: await gatewayFor(fake.variables, settings) };
}

describe("retries", () => {
  it.each([408, 409, 429, 500, 502, 503, 529])("gets past one %i at no cost", async (status) => {
    const { gateway } = await facing([{ status }, { text: "Done." }]);
    const notices: string[] = [];
    const outcome = await gateway.complete(request({ onNotice: (text) => notices.push(text) }));
    expect(outcome).toMatchObject({ ok: true, charges: [{}] });
    expect(notices).toEqual([expect.stringContaining(`HTTP ${status}`)]);
  });

  it("ends as rate limited when every answer is 429", async () => {
    const { gateway, fake } = await facing([{ status: 429 }]);
    expect(await gateway.complete(request())).toMatchObject({ failure: "rate_limited", charges: [] });
    expect(fake.requests).toHaveLength(6);
  });

  it.each([
    ["retry-after", "3600", 1],
    ["retry-after", "Fri, 01 Jan 2100 00:00:00 GMT", 1],
    ["retry-after-ms", "40", 3],
    ["retry-after", "soon", 6],
  ])("waits as %s: %s asks, within the limit", async (header, value, requests) => {
    const { gateway, fake } = await facing([{ status: 429, headers: { [header]: value } }]);
    expect(await gateway.complete(request())).toMatchObject({ failure: "rate_limited" });
    expect(fake.requests).toHaveLength(requests);
  });

  it.each([
    ["spend_limit", { status: 429, error: { details: { error_code: "enforced_spend_limit_reached" } } }],
    ["spend_limit", { status: 400, error: { message: "You have reached your specified API usage limits." } }],
    ["unauthorized", { status: 401 }],
    ["rejected", { status: 404 }],
  ])("neither retries nor falls back on %s", async (failure, answer) => {
    const { gateway, fake } = await facing([answer], { strong: [SONNET, OPUS] });
    expect(await gateway.complete(request())).toMatchObject({ failure, charges: [] });
    expect(fake.requests).toHaveLength(1);
  });

  it("names the cause when nothing listens", async () => {
    const { gateway, fake } = await facing([]);
    await fake.close();
    const reason = expect.stringContaining("ECONNREFUSED");
    expect(await gateway.complete(request())).toMatchObject({ failure: "unavailable", reason, charges: [] });
  });

  it("stops waiting when cancelled", async () => {
    const { gateway, fake } = await facing([{ status: 429, headers: { "retry-after": "900" } }], { retrySeconds: 999 });
    const cancel = new AbortController();
    const outcome = await gateway.complete(request({ signal: cancel.signal, onNotice: () => cancel.abort() }));
    expect(outcome).toMatchObject({ failure: "aborted" });
    expect(fake.requests).toHaveLength(1);
  });
});

describe("a stream that breaks", () => {
  it.each(["cut", "error_event", "stall"] as const)("is charged and tried again after a %s", async (fault) => {
    const usage = { inputTokens: 10, cacheReadTokens: 5000 };
    const { gateway } = await facing([{ calls: [READ], usage, fault }, { text: "Done." }], { timeoutSeconds: 1 });
    expect(await gateway.complete(request())).toMatchObject({
      message: { text: "Done.", calls: [] },
      charges: [{ usage: { inputTokens: 5010, cacheReadTokens: 5000 }, estimated: true }, { estimated: false }],
    });
  });

  it("is given up when it runs on far past the output limit", async () => {
    const { gateway } = await facing([{ text: "again ".repeat(50_000) }], { retrySeconds: 0 });
    const outcome = await gateway.complete(request({ maxOutputTokens: 1000 }));
    expect(outcome).toMatchObject({ failure: "unavailable", reason: expect.stringContaining("ran on"), charges: [{}] });
  });

  it("times out on a provider that never starts to answer", async () => {
    const fake = await closedAfterTest(startFakeAnthropic(() => new Promise(() => {})));
    const gateway = await gatewayFor(fake.variables, { timeoutSeconds: 0.1, retrySeconds: 0 });
    const reason = expect.stringContaining("models.timeoutSeconds");
    expect(await gateway.complete(request())).toMatchObject({ failure: "unavailable", reason, charges: [{}] });
  });

  it("can be cancelled", async () => {
    const { gateway } = await facing([{ text: "So", fault: "stall" }]);
    expect(await gateway.complete(request({ signal: AbortSignal.timeout(100) }))).toMatchObject({ failure: "aborted" });
  });

  it("can be cancelled after garbage was collected in the middle of it", async () => {
    const { gateway, fake } = await facing([{ text: "So", fault: "stall" }]);
    const cancel = new AbortController();
    const outcome = gateway.complete(request({ signal: cancel.signal }));
    await vi.waitUntil(() => fake.requests.length > 0, 20_000);
    for (let round = 0; round < 3; round++) await sleep(50).then(collectGarbage);
    cancel.abort();
    expect(await outcome).toMatchObject({ failure: "aborted" });
  });

  it("starts no retry or fallback once the money is spent", async () => {
    const { gateway, fake } = await facing([{ usage: ONE_DOLLAR, fault: "cut" }], { strong: [SONNET, OPUS] });
    const { charges } = await gateway.complete(request({ remainingUsd: 1.5 }));
    expect(charges.map(({ costUsd }) => costUsd)).toEqual([1, 1]);
    expect(fake.requests).toHaveLength(2);
  });

  it("counts the real usage of a reply that cannot be parsed", async () => {
    const events = [
      '{"type":"message_start","message":{"usage":{"input_tokens":100000}}}',
      '{"type":"content_block_start","index":',
      '{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":80000}}',
      '{"type":"message_stop"}',
    ];
    const body = events.map((event) => `data: ${event}\n\n`).join("");
    const server = await closedAfterTest(serveJson((_, response) => void response.end(body)));
    const gateway = await gatewayFor({ ANTHROPIC_API_KEY: "made-up", ANTHROPIC_BASE_URL: server.url });
    const outcome = await gateway.complete(request({ remainingUsd: 2.5 }));
    expect(outcome).toMatchObject({ ok: false, charges: Array(3).fill({ costUsd: 1, estimated: false }) });
  });
});

describe("fallback", () => {
  it("goes on with the next provider, which sees no foreign thinking, and stays there", async () => {
    const first = await closedAfterTest(startFakeAnthropic([{ thinking: "Private.", calls: [READ] }, { status: 529 }]));
    const second = await closedAfterTest(startFakeOpenAi(() => ({ thinking: "Mine.", calls: [READ] })));
    const gateway = await gatewayFor(
      { ...first.variables, ...second.variables },
      { strong: [SONNET, "openai/gpt-5.6"] },
    );
    await converse(gateway, 3);
    expect(first.requests.map(({ turn }) => turn)).toEqual([0, 1, 1, 1, 1, 1, 1]);
    expect(second.requests.map(({ turn }) => turn)).toEqual([1, 2]);
    expect(JSON.stringify(second.requests)).not.toContain("Private.");
  });

  it("keeps one model's thinking from another of the same provider", async () => {
    const { gateway, fake } = await facing([{ thinking: "Private.", calls: [READ] }]);
    await converse(await gatewayFor(fake.variables, { strong: [OPUS] }), 1, await converse(gateway, 1));
    expect(JSON.stringify(fake.requests[1])).not.toContain("Private.");
  });

  it("names every model when all are down", async () => {
    const { gateway } = await facing([{ status: 503 }], { strong: [SONNET, OPUS] });
    const reason = expect.stringMatching(/sonnet.*opus/);
    expect(await gateway.complete(request())).toMatchObject({ failure: "unavailable", reason });
  });
});

describe("the way to a provider", () => {
  it("follows no redirect, which would pass the key on", async () => {
    const elsewhere = await closedAfterTest(startFakeAnthropic([{ text: "Done." }]));
    const { gateway } = await facing([{ status: 307, headers: { location: `${elsewhere.url}/v1/messages` } }]);
    const outcome = await gateway.complete(request());
    expect(outcome).toMatchObject({ failure: "rejected", reason: expect.stringContaining("HTTP 307") });
    expect(elsewhere.requests).toEqual([]);
  });

  it("leads through the proxy", async () => {
    const { fake } = await facing([{ text: "Done." }]);
    const tunnels: (string | undefined)[] = [];
    const proxy = createServer().on("connect", ({ url }, client) => {
      tunnels.push(url);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      const upstream = connect(Number(new URL(fake.url).port), "127.0.0.1");
      client.pipe(upstream).pipe(client);
      onTestFinished(() => [client, upstream].forEach((socket) => void socket.destroy()));
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const HTTP_PROXY = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    const gateway = await gatewayFor({ ...fake.variables, ANTHROPIC_BASE_URL: "http://models.invalid:81", HTTP_PROXY });
    expect(await gateway.complete(request())).toMatchObject({ ok: true });
    expect(tunnels).toEqual(["models.invalid:81"]);
  });

  it.each([
    ["https://api.corp.test", "", true],
    ["https://api.corp.test", "orp.test,corp.test:8443", true],
    ["https://api.corp.test", "other.test, .CORP.test", false],
    ["https://api.corp.test", "*.corp.test", false],
    ["https://api.corp.test", "api.corp.test:443", false],
    ["https://api.corp.test", "*", false],
    ["http://api.corp.test", "", false],
    ["https://localhost:8443", "", false],
  ])("to %s with no_proxy=%s is by HTTPS_PROXY: %s", (url, no_proxy, proxied) => {
    expect(proxyFor(url, { HTTPS_PROXY: "http://proxy.test:3128", no_proxy }) !== undefined).toBe(proxied);
  });
});
