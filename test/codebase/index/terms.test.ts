import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { hashOf, joinHash } from "../../../src/codebase/index/term-hash.js";
import { termsOf } from "../../../src/codebase/index/terms.js";
import { Tokenizer } from "../../../src/codebase/index/tokenizer.js";
import { savedForms } from "../../support/saved-forms.js";

function hashesIn(content: Buffer): number[] {
  const hashes: number[] = [];
  new Tokenizer({ add: (high, low) => hashes.push(joinHash(high, low)) }).read(content);
  return hashes.sort();
}

describe("termsOf", () => {
  it.each([
    ["parseHTTPResponse", "parsehttpresponse parse http response"],
    ["MAX_RETRY_COUNT", "max_retry_count max retry count"],
    ["__init__ x", "__init__ init x"],
    ["base64Encode(getX)", "base64encode base64 encode getx get"],
    ["0xDEAD_beef", "0xdead_beef"],
    ["größeÄndern", "größeändern größe ändern"],
    ["cafe\u0301", "café"],
    ["调用parseConfig时出错", "调用 parseconfig parse config 时出错 时出 出错"],
    ["“quoted”—word", "quoted word"],
  ])("splits %s", (text, terms) => {
    expect(termsOf(text)).toEqual(terms.split(" "));
  });

  it.each(["aBc", "é𝒜", "\u0301\u0316"])("passes over a million of %s", (data) => {
    expect(termsOf(`before ${data.repeat(1_000_000)} after`)).toEqual(["before", "after"]);
  });
});

describe("the tokenizer", () => {
  it("finds in bytes the terms that termsOf finds in text", () => {
    const piece = fc.oneof(
      { weight: 8, arbitrary: fc.constantFrom(..."abAB019__ .\n", "ab".repeat(63)) },
      fc.constantFrom(..."éÉßİΣ字かー—😀𝒜\u0301\ufeff"),
      fc.string({ unit: "binary", maxLength: 1 }).filter((character) => character !== "\0"),
    );
    // Spaces before it let the text lie across the end of a span.
    const agree = (text: string) => {
      expect(hashesIn(Buffer.from(" ".repeat(2030) + text))).toEqual(termsOf(text).map(hashOf).sort());
    };
    fc.assert(fc.property(fc.string({ unit: piece, maxLength: 40, size: "max" }), agree), { seed: 1, numRuns: 1500 });
  });

  const TEXT = "const größeLimit = 5; // in €\nexport default café;\n";
  it.each(savedForms(TEXT))("reads %s", (_, bytes) => {
    expect(hashesIn(bytes)).toEqual(termsOf(TEXT).map(hashOf).sort());
  });

  it("finds nothing in a binary file", () => {
    expect(hashesIn(Buffer.from("ELF\0\0\0 some_symbol another_symbol"))).toEqual([]);
  });

  it("gives similar names different hashes", () => {
    const names = Array.from({ length: 200_000 }, (_, number) => `reg_${number}_mask`);
    expect(new Set(names.map(hashOf)).size).toBe(names.length);
  });
});
