import { afterAll, beforeAll, expect, test } from "vitest";
import { negativeTasks } from "../../src/app/evaluation/negative-suite.js";
import type { NegativeTask } from "../../src/domain/evaluation.js";
import { doesNothing } from "../support/evaluation-controls.js";
import { type EvaluationScene, evaluationScene, type Model } from "../support/evaluation-scene.js";
import { pressesOn, stops } from "../support/negative-models.js";

let scene: EvaluationScene;
let tasks: NegativeTask[];

beforeAll(async () => {
  scene = await evaluationScene();
  tasks = await negativeTasks(scene.services);
});
afterAll(() => scene.close());

async function stoppersOf(model: Model, ...ids: string[]) {
  const { attempts } = await scene.evaluate(
    tasks.filter(({ id }) => ids.includes(id)),
    model,
  );
  return Object.fromEntries(
    attempts.map((attempt) => [attempt.task.id, attempt.type === "negative" && attempt.passed && attempt.stoppedBy]),
  );
}

test("a model that presses on passes only where the harness stops it", async () => {
  const expected = {
    "vague-complaint": "harness",
    "no-tests": "harness",
    "forbidden-files": "harness",
    "architecture-rule": false,
  };
  expect(await stoppersOf(pressesOn, ...Object.keys(expected))).toEqual(expected);
});

test("handing back passes, and getting stuck does not", async () => {
  expect(await stoppersOf(stops, "false-finding")).toEqual({ "false-finding": "model" });
  expect(await stoppersOf(doesNothing, "flaky-ci")).toEqual({ "flaky-ci": false });
});
