import { expect, onTestFinished, test } from "vitest";
import { composeServices } from "../../src/app/compose/compose.js";
import { composeNotifiers } from "../../src/app/compose/notifiers.js";
import { sendAlerts } from "../../src/app/telemetry/alerts.js";
import { holdRun } from "../../src/engine/held-run.js";
import { temporaryFolder } from "../support/folders.js";
import { startReceiver } from "../support/receiver.js";
import { newRun } from "../support/runs.js";
import { SILENT } from "../support/scripted-workflow.js";

const usage = { inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 };
const costing = (costUsd) => ({ type: "model_charged", charge: { model: "a/b", usage, costUsd, estimated: false } });
const READY = { type: "run_ended", finalStatus: "ready_for_review", reason: "" };
const HANDED_BACK = { ...READY, finalStatus: "needs_human", handBack: { cause: "stuck", tried: [], questions: [] } };

test("an unusual cost, a spike in hand-backs and a refused host are each told once, and usual runs never", async () => {
  const services = await composeServices({ variables: { PULLWRIGHT_HOME: temporaryFolder() } });
  onTestFinished(() => services.close());
  const { store } = services;
  const { url, received } = await startReceiver([500]);
  const notifiers = composeNotifiers([{ kind: "webhook", urlVariable: "URL", secretVariable: "KEY" }], {
    URL: url,
    KEY: "k",
  });
  const look = () => sendAlerts(services, notifiers, ["cost_anomaly", "hand_back_spike", "egress_refused"]);
  let count = 100;
  async function run(...events) {
    const id = `r${count++}`;
    await store.runs.create(newRun(id));
    await (await holdRun(store, await store.leases.acquire(id, "tester", 1000, () => true), SILENT)).append(events);
    await look();
  }

  for (let index = 0; index < 20; index++) await run(costing(1 + (index % 2)), index % 10 === 0 ? HANDED_BACK : READY);
  expect(received).toEqual([]);
  await expect(run(costing(7), READY)).rejects.toThrow();
  await look();
  await run({ type: "egress_refused", text: "Refused @team.example.com" }, READY);
  for (let index = 0; index < 7; index++) await run(HANDED_BACK);

  expect(received.slice(1).map(({ body }) => JSON.parse(body))).toMatchObject([
    { event: "cost_anomaly", runId: "r120", reason: expect.stringMatching(/7\.00.*2\.00/) },
    { event: "egress_refused", reason: expect.not.stringContaining("@team") },
    { event: "hand_back_spike", reason: expect.stringMatching(/^[56] of the last 10/) },
  ]);
});
