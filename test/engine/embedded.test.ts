import { expect, test, vi } from "vitest";
import { DAY_MS } from "../../src/domain/durations.js";
import { queueSuite } from "./queue-suite.js";
import { engineScene, eventually } from "./scene.js";
import { workflowSuite } from "./workflow-suite.js";

const sqlite = async () => ({});

queueSuite(sqlite);
workflowSuite(sqlite);

test("the service removes old cached results, and keeps the others", async () => {
  const { store, serve } = await engineScene(sqlite);
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 31 * DAY_MS);
  await store.cache.put("old", 1).finally(() => now.mockRestore());
  await store.cache.put("new", 2);
  await serve();
  await eventually(async () => expect(await store.cache.get("old")).toBeUndefined());
  expect(await store.cache.get("new")).toBe(2);
});
