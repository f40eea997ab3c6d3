import { setImmediate } from "node:timers/promises";
import { expect, it } from "vitest";
import { Slots } from "../../src/domain/slots.js";

it("runs a few tasks at once, in order, and loses no slot to a failure or an abort", async () => {
  const [slots, abort, started] = [new Slots(2), new AbortController(), [] as number[]];
  let [running, most] = [0, 0];
  const task = async (number: number) => {
    started.push(number);
    most = Math.max(most, ++running);
    await setImmediate();
    running--;
    if (number < 2) throw new Error("Failed");
  };
  const all = [0, 1, 2, 3, 4].map((number) => slots.take(() => task(number), number === 2 ? abort.signal : undefined));
  abort.abort();
  await Promise.allSettled(all);
  expect({ started, most }).toEqual({ started: [0, 1, 3, 4], most: 2 });
});
