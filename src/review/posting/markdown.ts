import { codeBlock } from "../../domain/code-block.js";
import { inert } from "../../domain/inert.js";
import { exposeInvisible } from "../../domain/invisible.js";
import { clipMiddle, oneLine } from "../../domain/text.js";

/**
 * Untrusted prose as one inert line. It can open no fence, which would turn the code after it back into Markdown,
 * or pass for a suggestion.
 */
export const prose = (text: string, length = 1500): string =>
  inert(oneLine(text.toWellFormed(), length)).replace(/([`~])(?=\1\1)/g, "$1\u200B");

/** An untrusted name, such as a path. It is inert even where a forge reads inside code. */
export const literal = (text: string): string => `\`${prose(text.replaceAll("`", "'"), 300)}\``;

/** Code is left as it is, so that it can be copied. No forge acts on what a fence holds. */
export const listing = (code: string, length: number, language = ""): string =>
  codeBlock(clipMiddle(exposeInvisible(code.replace(/\r\n?/g, "\n")).trimEnd(), length), language);

export const folded = (title: string, body: string): string =>
  `<details>\n<summary>${title}</summary>\n\n${body}\n\n</details>`;

export const short = (commit: string): string => commit.slice(0, 10);

export const paragraphs = (...parts: readonly (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");
