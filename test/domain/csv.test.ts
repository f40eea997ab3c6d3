import fc from "fast-check";
import { expect, test } from "vitest";
import { csvLine } from "../../src/domain/csv.js";

const cellsOf = (line: string): string[] =>
  [...line.matchAll(/(?:"((?:[^"]|"")*)"|([^,"\r\n]*))(?:,|\r\n$)/gy)].map(
    ([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain ?? "",
  );

test.each(["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\u200B=1", "＝1"])("%j stays text", (formula) => {
  expect(cellsOf(csvLine([formula]))[0]).toMatch(/^'/);
});

test("numbers and plain words are left alone", () => {
  expect(csvLine([-1.5, "a-b=c", null, true, 'say "hi", twice'])).toBe('-1.5,a-b=c,,true,"say ""hi"", twice"\r\n');
});

test("any text keeps its cell, and begins no formula wherever a spreadsheet splits it", () => {
  const text = fc.string({ unit: fc.constantFrom(...'a =+-@,;"\t\r\n') });
  const property = fc.property(fc.array(text, { minLength: 1 }), (cells) => {
    const read = cellsOf(csvLine(cells));
    expect(read.map((cell) => cell.replaceAll("'", ""))).toEqual(cells);
    for (const cell of read) expect(cell).not.toMatch(/(?:^|[;\t\r\n]) *[=+\-@]/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
