import { expect, test } from "vitest";
import { ended, SILENT, scriptedDrive } from "../../../support/scripted-workflow.js";
import { deskScene, numbered } from "./scene.js";

test("a pull request's pushes share one allowance, which a maintainer's request is not held to", async () => {
  const { propose, push, look, runs, store, reviewed, say } = await deskScene({ review: { pullRequestUsd: 3 } });
  const usage = { inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 };
  const charged = { type: "model_charged", charge: { model: "m", usage, costUsd: 1.5, estimated: false } } as const;
  const number = await propose({ "code.txt": numbered({ 1: "first" }) });
  for (const text of ["second", "third"]) {
    await look(number);
    const [{ id } = { id: "" }] = await runs();
    const drive = scriptedDrive(store, { work: () => [charged, ended("abandoned")] });
    await drive(id, { observer: SILENT, signal: AbortSignal.any([]) });
    await push(number, { "code.txt": numbered({ 1: text }) });
  }
  expect((await reviewed(number)).spentUsd).toBe(3);

  say(number, "writer", "/pullwright review");
  expect((await reviewed(number)).spentUsd).toBeUndefined();
  expect((await reviewed(await propose({ "other.txt": "1\n" }))).spentUsd).toBeUndefined();
});
