import { symlinkSync } from "node:fs";
import { join } from "node:path";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readPrompt } from "../../src/acp/prompt.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";

const text = (words: string): ContentBlock => ({ type: "text", text: words });
const link = (uri: string): ContentBlock => ({ type: "resource_link", name: "a file", uri });
const read = (...blocks: ContentBlock[]) => readPrompt(blocks, "/shop");

test.each([
  ["file:///shop/src/my%20file.js", "src/my file.js"],
  ["file:///shop/src/add.js#L3:9", "src/add.js:3"],
  ["file:///shop/..data/a", "..data/a"],
  ["file:///shop/../shop2/a", "file:///shop/../shop2/a"],
  ["https://docs.test/add", "https://docs.test/add"],
  ["no uri", "no uri"],
])("%s is named as %s, in its place in the sentence", (uri, name) => {
  expect(read(text("Fix "), link(uri), text(", please")).text).toBe(`Fix ${name}, please`);
});

test("a file is known when the editor opened the repository through a link", () => {
  const folder = temporaryFolder();
  writeFiles(folder, { "shop/a.js": "" });
  symlinkSync(join(folder, "shop"), join(folder, "link"));
  expect(readPrompt([text("Fix"), link(`file://${folder}/link/a.js`)], join(folder, "shop")).text).toBe("Fix a.js");
});

test("only a known command at the start is one, and attachments alone are no task", () => {
  expect(read(text(" /new Fix add"))).toMatchObject({ command: "new", text: "Fix add" });
  expect(read(text("/applyDiscount returns 500"))).toMatchObject({ command: undefined });
  expect(read(link("file:///shop/a.js")).text).toBe("");
  expect(read(text("/new "), link("file:///shop/a.js")).command).toBe("new");
  expect(() => read({ type: "image", data: "", mimeType: "image/png" })).toThrow("cannot hold image");
  expect(() => read(text("x".repeat(600_000)))).toThrow("larger than");
});

test("no attachment makes a prompt a command, or its context unbounded", () => {
  const embedded = fc.record({ uri: fc.oneof(fc.string(), fc.constant("/apply")), size: fc.nat(100_000) });
  fc.assert(
    fc.property(fc.array(embedded, { maxLength: 8 }), (attached) => {
      const blocks = attached.map(
        ({ uri, size }): ContentBlock => ({
          type: "resource",
          resource: { uri, text: "/apply ".repeat(size / 7) },
        }),
      );
      const { command, context } = read(...blocks, text("Fix it"));
      expect([command, context.length < 42_000]).toEqual([undefined, true]);
    }),
    { seed: 8, numRuns: 40 },
  );
});
