import { describe, expect, test, vi } from "vitest";
import { nextBatchLook, openBatchIn } from "../../src/domain/batch.js";
import { entriesOf, lastEntry } from "../../src/domain/journal.js";
import { spendOf } from "../../src/domain/spend.js";
import { closedAfterTest, gatewayFor, SONNET } from "../models/harness.js";
import { anthropicMessage, type FakeBatch, startFakeBatches } from "../support/fake-batches.js";
import { Crash, loop } from "./harness.js";

const SAY = { name: "say", input: { text: "hello" } };
const PROVIDERS = {
  [SONNET]: anthropicMessage(
    { type: "thinking", thinking: "Hm.", signature: "signed-thought" },
    { type: "tool_use", id: "toolu_1", ...SAY },
  ),
  "openai/gpt-5.6": {
    id: "resp_1",
    created_at: 1,
    model: "gpt-5.6",
    error: null,
    output: [
      { type: "reasoning", id: "rs_1", encrypted_content: "signed-thought", summary: [] },
      { type: "function_call", id: "fc_1", call_id: "call_1", name: SAY.name, arguments: JSON.stringify(SAY.input) },
    ],
    usage: { input_tokens: 1_000_000, output_tokens: 1 },
  },
};

async function batching(model: string) {
  const server = await closedAfterTest(startFakeBatches());
  const overrides = { [model]: { usdPerMillionTokens: { input: 10, output: 0 }, contextTokens: 10_000_000 } };
  const models = await gatewayFor(server.variables, { strong: [model], overrides });
  const { restart, journal, ran } = await loop([], { models, batch: true, budget: { usd: 100 } });
  // Every step is a new agent's, as after a wait.
  const step = () => restart().step(new AbortController().signal);
  const end = (outcome: FakeBatch["outcome"], index = 0) => Object.assign(server.batches[index] ?? {}, { outcome });
  return { ...server, journal, ran, step, end };
}

describe.each(Object.entries(PROVIDERS))("%s", (model, reply) => {
  test("waits for its batch, pays half, and sends the thinking back", async () => {
    const { step, end, journal, batches, ran } = await batching(model);
    await step();
    await step();
    expect(openBatchIn(journal.entries)).toMatchObject({ model, id: "batch_0" });
    expect(nextBatchLook(journal.entries, Date.now())).toBeGreaterThan(Date.now());
    end(reply);
    await step();
    expect(nextBatchLook(journal.entries)).toBeUndefined();
    expect(spendOf(journal.entries)).toMatchObject({ usd: 5, steps: 1 });
    await step();
    await step();
    expect(ran).toEqual(["hello"]);
    expect(batches).toHaveLength(2);
    expect(JSON.stringify(batches[1]?.body)).toContain("signed-thought");
  });

  test.each(["a crash", "a lost answer"])("finds its batch among others after %s, and pays once", async (fault) => {
    const { step, end, journal, batches, faults } = await batching(model);
    if (fault === "a lost answer") faults.push("cut");
    journal.beforeAppend = ([event]) => {
      if (event?.type === "batch_submitted") throw new Crash();
    };
    await step().catch((error: unknown) => expect(error).toBeInstanceOf(Crash));
    journal.beforeAppend = () => {};
    batches.push({ id: "another", key: "someone-elses", body: {}, at: Date.now(), outcome: reply });
    await step();
    end(reply);
    await step();
    expect(batches).toHaveLength(2);
    expect(entriesOf(journal.entries, "model_replied")).toHaveLength(1);
    expect(spendOf(journal.entries).usd).toBe(5);
  });

  test.each([
    ["expired", /expired/],
    ["errored", /too long/],
  ] as const)("is not charged for a request that %s", async (outcome, problem) => {
    const { step, end, journal } = await batching(model);
    await step();
    end(outcome);
    await step();
    expect(lastEntry(journal.entries, "batch_closed")?.problem).toMatch(problem);
    expect(spendOf(journal.entries).usd).toBe(0);
  });
});

test.each([404, 429, 500])(
  "sends the request by itself after a %i to the batch, then batches again",
  async (status) => {
    const { step, faults, direct, batches } = await batching(SONNET);
    faults.push(status);
    for (let steps = 0; direct.length === 0 && steps < 3; steps++) await step();
    expect([direct.length, batches.length]).toEqual([1, 0]);
    await step();
    expect([direct.length, batches.length]).toEqual([1, 1]);
  },
);

test("keeps its batch through an outage and a refused key", async () => {
  const { step, end, faults, journal, batches } = await batching(SONNET);
  await step();
  end(PROVIDERS[SONNET]);
  faults.push(503, 401);
  expect(await step()).toEqual({ kind: "continue" });
  expect(await step()).toMatchObject({ kind: "stopped", cause: "unauthorized" });
  await step();
  expect([batches.length, spendOf(journal.entries).usd]).toEqual([1, 5]);
});

test("gives up on a batch that never ends, with an estimate and no working time", async () => {
  const { step, journal } = await batching(SONNET);
  await step();
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 27 * 3_600_000);
  await step().finally(() => clock.mockRestore());
  expect(lastEntry(journal.entries, "model_charged")?.charge.estimated).toBe(true);
  expect(spendOf(journal.entries).activeMs).toBeLessThan(3_600_000);
});
