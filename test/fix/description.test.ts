import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { prose } from "../../src/fix/description.js";

test("a Python name reads as it was written, in and out of code", () => {
  const html = new MarkdownIt().renderInline(prose("__get__ reads obj.__dict__, max_size and `__slots__`", 100));
  expect(html).toBe("__get__ reads obj.__dict__, max_size and <code>__slots__</code>");
});
