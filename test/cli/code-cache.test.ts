import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CodeCache } from "../../src/cli/code-cache.js";
import { temporaryFolder } from "../support/folders.js";

function scene(place = "compiled/run") {
  const folder = temporaryFolder();
  const [file, source] = [join(folder, place), join(folder, "chunk.js")];
  writeFileSync(source, "(() => 6 * 7)()");
  function start() {
    const cache = new CodeCache(file);
    const script = cache.compile("chunk", source);
    expect(script.runInThisContext()).toBe(42);
    cache.save();
    return script.cachedDataRejected === false;
  }
  return { file, start };
}

test("a second start uses what the first compiled, and leaves the file alone", () => {
  const { file, start } = scene();
  expect(start()).toBe(false);
  const { ino } = statSync(file);
  expect(start()).toBe(true);
  expect(statSync(file).ino).toBe(ino);
});

test.each([
  ["cut short", (bytes: Buffer) => bytes.subarray(0, -1)],
  ["empty", () => ""],
  ["something else", () => "null\n"],
])("a cache that is %s is made again", (_, damage) => {
  const { file, start } = scene();
  start();
  writeFileSync(file, damage(readFileSync(file)));
  expect([start(), start()]).toEqual([false, true]);
});

test("where no cache can be written, the code still runs", () => {
  const { start } = scene("chunk.js/run");
  expect([start(), start()]).toEqual([false, false]);
});
