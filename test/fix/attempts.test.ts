import { expect, test } from "vitest";
import { entriesOf } from "../../src/domain/journal.js";
import { closedAfterTest } from "../models/harness.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { anthropicMessage, startFakeBatches } from "../support/fake-batches.js";
import { localRun } from "../support/local-run.js";
import { call, FINISH, FIX, PLAN, plan } from "../support/scripted-fix.js";
import { SHELL_FIX, SHELL_PROJECT } from "../support/shell-project.js";

type Call = ReturnType<typeof call>;

const MISS = call("edit_file", { path: "src/add.js", old: "not there", new: "" });
const STUCK = [
  plan("src/add.js", "junk.txt"),
  call("write_file", { path: "junk.txt", content: "x" }),
  MISS,
  MISS,
  MISS,
];
const UNTESTED = [PLAN, FIX, FINISH, FINISH, FINISH];
const HAND_BACK = call("hand_back", { reason: "Which sum is meant?" });

/** The model plays one script for each conversation. */
async function attempting(budget: object, ...scripts: Call[][]) {
  let attempt = -1;
  const model = await closedAfterTest(
    startFakeAnthropic(({ turn }) => {
      if (turn === 0) attempt++;
      return { calls: [scripts[attempt]?.[turn] ?? HAND_BACK] };
    }),
  );
  const scene = await localRun(SHELL_PROJECT, { budget }, model.variables);
  await scene.drive();
  const record = await scene.record();
  const published = record.branch && scene.git("diff", "--name-only", "main", record.branch).split("\n");
  return { record, published, entries: await scene.entries(), requests: model.requests };
}

test("starts afresh until an attempt is proven, and publishes that one alone", async () => {
  const { record, published, requests, entries } = await attempting({ attempts: 3 }, STUCK, [FIX, ...SHELL_FIX]);
  expect([record.proof?.verdict, published]).toEqual(["proven", ["src/add.js", "test/sum.test.js"]]);
  const [first, second] = requests.filter(({ turn }) => turn === 0);
  expect(second?.body.messages).toEqual(first?.body.messages);
  expect(requests[STUCK.length + 1]?.lastText).toContain("Call plan first");
  expect(entriesOf(entries, "attempt_started")).toMatchObject([{ attempt: 2, publishable: false }]);
});

test("goes back to a change that broke nothing when no later attempt is proven", async () => {
  const { record, published, entries } = await attempting({ attempts: 2 }, UNTESTED, STUCK);
  expect([record.finalStatus, record.proof?.verdict, published]).toEqual([
    "ready_for_review",
    "checked",
    ["src/add.js"],
  ]);
  expect(entriesOf(entries, "attempt_restored")).toMatchObject([{ attempt: 1 }]);
});

test("shares one budget among the attempts", async () => {
  const { record, requests } = await attempting({ attempts: 9, steps: 7 }, STUCK, STUCK);
  expect(record.reason).toMatch(/^None of 2 attempts was proven.*7 steps/);
  expect(requests).toHaveLength(7);
});

test("lets the agent's own hand-back stand", async () => {
  const { record, requests } = await attempting({ attempts: 3 }, [HAND_BACK]);
  expect([record.reason, requests.length]).toEqual(["Which sum is meant?", 1]);
});

test("lets go of a run while its request is in a batch", async () => {
  const { variables, batches } = await closedAfterTest(startFakeBatches());
  const { drive, record, services, run } = await localRun(SHELL_PROJECT, {}, variables, { batch: true });
  expect(await drive()).toEqual({ kind: "wait", until: expect.any(Number) });
  expect(await services.store.runs.get(run.id)).toMatchObject({ status: "active", costUsd: 0 });
  Object.assign(batches[0] ?? {}, { outcome: anthropicMessage({ type: "tool_use", id: "toolu_1", ...HAND_BACK }) });
  expect(await drive()).toEqual({ kind: "done" });
  expect(await record()).toMatchObject({ reason: "Which sum is meant?", costUsd: expect.closeTo(1, 3) });
});
