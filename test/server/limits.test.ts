import type { IncomingMessage } from "node:http";
import { PassThrough } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createBodyReader } from "../../src/app/requests/body.js";
import { LIMITS } from "../../src/app/requests/limits.js";
import { createRateLimit } from "../../src/app/requests/rate-limit.js";

test("a rate is counted for each key, says when to come back, and starts anew each minute", () => {
  let now = 0;
  const use = createRateLimit(2, () => now);
  expect([use("a"), use("a"), use("a"), use("b")]).toEqual([0, 0, 60, 0]);
  now = 59_500;
  expect(use("a")).toBe(1);
  now = 60_000;
  expect(use("a")).toBe(0);
});

const MB = 2 ** 20;
const request = (headers = {}) => Object.assign(new PassThrough(), { headers }) as PassThrough & IncomingMessage;

test("a body past its limit is refused without waiting for its end, whether or not it states its length", async () => {
  const read = createBodyReader();
  await expect(read(request({ "content-length": String(MB + 1) }), MB)).rejects.toMatchObject({ status: 413 });
  const endless = request();
  endless.write(Buffer.alloc(MB + 1));
  await expect(read(endless, MB)).rejects.toMatchObject({ status: 413 });
});

test("large bodies that stall crowd out only other large ones, and only while they last", async () => {
  const read = createBodyReader(MB);
  const whole = (bytes: number) => read(request().end(Buffer.alloc(bytes)), MB);
  const stalled = request();
  stalled.write(Buffer.alloc(MB));
  const waiting = read(stalled, MB);
  await setImmediate();

  await expect(whole(MB)).rejects.toMatchObject({ status: 429 });
  expect((await whole(LIMITS.unsharedBytes)).length).toBe(LIMITS.unsharedBytes);

  stalled.destroy(new Error("aborted"));
  await expect(waiting).rejects.toMatchObject({ status: 400 });
  expect((await whole(MB)).length).toBe(MB);
});
