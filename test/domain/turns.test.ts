import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test } from "vitest";
import { Turns } from "../../src/domain/turns.js";
import { collectGarbage } from "../support/garbage.js";

test("tasks never overlap, whether they come while one runs, after one fails or after a rest", async () => {
  const turns = new Turns();
  const events: string[] = [];
  const take = (name: string) =>
    turns.take(async () => {
      events.push(`${name} starts`);
      await nextTick();
      events.push(`${name} ends`);
      if (name === "a") throw new Error("a failed");
    });
  const [a, b] = [take("a"), take("b")];
  await expect(a).rejects.toThrow("a failed");
  await Promise.all([b, take("c")]);
  await Promise.all([take("d"), take("e")]);
  expect(events).toEqual([..."abcde"].flatMap((name) => [`${name} starts`, `${name} ends`]));
});

test("at rest it keeps neither the last result nor its caller's context", async () => {
  const turns = new Turns();
  const storage = new AsyncLocalStorage<object>();
  const kept = await (async () => {
    const [context, result] = [{}, {}];
    await storage.run(context, () => turns.take(() => result));
    return [new WeakRef(context), new WeakRef(result)];
  })();
  await collectGarbage();
  expect(kept.map((each) => each.deref())).toEqual([undefined, undefined]);
  expect(await turns.take(() => "still in use")).toBe("still in use");
});
