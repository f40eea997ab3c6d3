import { describe, expect, it } from "vitest";
import { modelSettings } from "../../src/config/model-settings.js";
import { explain } from "../../src/domain/errors.js";
import { defaultModel } from "../../src/models/default-model.js";
import { diagnoseModels } from "../../src/models/diagnose.js";
import { gatewayFor, request, type Settings, SONNET } from "./harness.js";

// No test here sends a request.
const KEYS = { ANTHROPIC_API_KEY: "made-up", OPENAI_API_KEY: "made-up" };
const LAB = { lab: { baseUrl: "http://127.0.0.1:9" } };

describe("a model that cannot be used", () => {
  it.each<[Settings, Record<string, string>, RegExp]>([
    [{ strong: ["sonnet"] }, KEYS, /provider\/name/],
    [{ strong: ["anthropic/"] }, KEYS, /provider\/name/],
    [{ strong: ["constructor/x"] }, KEYS, /Use one of anthropic/],
    [{}, { ANTHROPIC_API_KEY: " " }, /Set ANTHROPIC_API_KEY/],
    [{}, { ANTHROPIC_API_KEY: "hunter2\nmore" }, /line break/],
    [{}, { ...KEYS, ANTHROPIC_BASE_URL: "localhost:8080" }, /ANTHROPIC_BASE_URL/],
    [{}, { ...KEYS, ANTHROPIC_BASE_URL: "https://me:hunter2@models.test" }, /ANTHROPIC_BASE_URL/],
    [{}, { ...KEYS, HTTPS_PROXY: "socks5://me:hunter2@proxy.test" }, /HTTPS_PROXY/],
    [{ strong: ["azure/x"] }, { AZURE_OPENAI_API_KEY: "made-up" }, /AZURE_OPENAI_ENDPOINT/],
    [{ strong: ["bedrock/x"] }, { AWS_REGION: "us-east-1" }, /AWS_ACCESS_KEY_ID/],
    [{ strong: ["vertex/x"] }, { GOOGLE_CLOUD_PROJECT: "shop" }, /GOOGLE_APPLICATION_CREDENTIALS/],
    [{ strong: ["ollama/x"] }, {}, /OLLAMA_CONTEXT_LENGTH/],
    [{ strong: ["lab/x"], servers: { lab: { ...LAB.lab, headers: { team: "${TEAM}" } } } }, {}, /Set TEAM/],
  ])("is a config error with its cure: %j", async (settings, variables, words) => {
    const error = await gatewayFor(variables, settings).catch((thrown: unknown) => thrown);
    expect(error).toMatchObject({ kind: "config", cure: expect.any(String) });
    expect(explain(error)).toMatch(words);
    expect(explain(error)).not.toContain("hunter2");
  });
});

describe("describing a role", () => {
  it.each<[Settings, number]>([
    [{}, 0.35],
    [{ strong: [SONNET, "anthropic/claude-opus-5-6"] }, 0.7],
    [{ strong: ["Anthropic/claude-haiku-5-5"] }, 0.0175],
    [{ strong: ["anthropic/unheard-of"] }, 2.625],
    [{ strong: ["lab/org/coder"], servers: LAB }, 2.625],
    [{ strong: ["lab/gpt-4o"], servers: LAB }, 0.35],
    [{ overrides: { [SONNET]: { usdPerMillionTokens: { input: 1, output: 1, cacheWrite: 0 } } } }, 0.11],
  ])("gives the most that a call can cost: %j", async (settings, usd) => {
    expect((await gatewayFor(KEYS, settings)).describe("strong")?.maxCostUsd(100_000, 10_000)).toBeCloseTo(usd, 9);
  });

  it("keeps the roles apart", async () => {
    const both = await gatewayFor(KEYS, { small: ["openai/gpt-4o"] });
    expect(both.describe("strong")).toMatchObject({ id: SONNET, contextTokens: 1_000_000, maxOutputTokens: 128_000 });
    expect(both.describe("small")).toMatchObject({ id: "openai/gpt-4o", contextTokens: 128_000 });
    const strongOnly = await gatewayFor(KEYS);
    expect(strongOnly.describe("small")).toBeUndefined();
    expect(await strongOnly.complete(request({ role: "small" }))).toMatchObject({ failure: "rejected" });
  });
});

it("chooses a default model by the key that is set", () => {
  expect(defaultModel(KEYS)).toBe(SONNET);
  expect(defaultModel({ ...KEYS, ANTHROPIC_API_KEY: "" })).toBe("openai/gpt-5.6");
  expect(defaultModel({})).toBeUndefined();
});

it("diagnoses each model", async () => {
  const diagnose = (settings: Settings, variables = {}) =>
    diagnoseModels({ settings: modelSettings.parse(settings), variables });
  expect(await diagnose({})).toMatchObject([{ status: "problem" }]);
  expect(await diagnose({ small: ["lab/coder", "azure/x"], servers: LAB }, KEYS)).toMatchObject([
    { subject: `model ${SONNET}`, status: "ok" },
    { status: "warning", cure: expect.stringContaining("price") },
    { status: "problem", cure: expect.stringContaining("AZURE_OPENAI_API_KEY") },
  ]);
});
