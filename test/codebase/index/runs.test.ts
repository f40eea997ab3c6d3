import fc from "fast-check";
import { expect, it } from "vitest";
import { Inverter } from "../../../src/codebase/index/inverter.js";
import { MAX_RUNS, mergeRuns } from "../../../src/codebase/index/merge-runs.js";
import { sortedByHash } from "../../../src/codebase/index/radix-sort.js";
import { segmentInMemory } from "../../../src/codebase/index/segment.js";
import { hashOf } from "../../../src/codebase/index/term-hash.js";

const inverter = new Inverter();
const invert = (contents: Buffer[], firstDoc: number) => inverter.invert(contents, firstDoc);

function postingsOf(run: Uint8Array, term: string): number[][] {
  const counts = new Map<number, number>();
  segmentInMemory(run).postingsOf(hashOf(term))?.addCounts(counts);
  return [...counts];
}

it("merges batches into the very run that one batch gives", () => {
  const text = fc.array(fc.nat(12), { maxLength: 6 }).map((words) => words.map((word) => `w${word}`).join(" "));
  const batches = fc.array(fc.array(text, { maxLength: 9 }), { minLength: 1, maxLength: MAX_RUNS, size: "max" });
  const property = fc.property(batches, fc.integer({ min: 1, max: 2 ** 29 }), (texts, firstDoc) => {
    const contents = texts.map((batch) => batch.map((each) => Buffer.from(each)));
    const runs = contents.map((batch, place) => invert(batch, firstDoc + contents.slice(0, place).flat().length).run);
    expect(Buffer.compare(mergeRuns(runs), invert(contents.flat(), firstDoc).run)).toBe(0);
  });
  fc.assert(property, { seed: 2, numRuns: 60 });
});

it("counts a term throughout a document of many terms", () => {
  const long = Buffer.from(Array.from({ length: 20_000 }, (_, word) => `again w${word}`).join(" "));
  const { run, lengths } = invert([long, Buffer.from("again")], 1);
  expect([...lengths]).toEqual([40_000, 1]);
  expect(postingsOf(run, "again").flat()).toEqual([1, 20_000, 2, 1]);
});

it("keeps a long list of documents, less the dead ones", () => {
  const { run } = invert(Array(40_000).fill(Buffer.from("common")), 0);
  const live = Uint8Array.from({ length: 40_000 }, (_, doc) => doc % 2);
  const docs = postingsOf(mergeRuns([run], live), "common").map(([doc]) => doc);
  expect(docs).toEqual(Array.from({ length: 20_000 }, (_, place) => 2 * place + 1));
});

it("sorts records by both halves of their hashes, and keeps equal ones in order", () => {
  const hash = fc.tuple(fc.constantFrom(0, 1, 2048, 2 ** 22, -1), fc.nat(3));
  const property = fc.property(fc.array(hash, { maxLength: 30 }), (hashes) => {
    const records = hashes.map(([high, low], place): [number, number, number, number] => [high, low, 1, place]);
    const sorted = sortedByHash(Int32Array.from(records.flat()), new Int32Array(4 * records.length));
    expect([...sorted]).toEqual(records.sort((a, b) => (a[0] >>> 0) - (b[0] >>> 0) || a[1] - b[1]).flat());
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

it("counts and scores postings of any size, up to the last document that a tree knows", () => {
  const number = fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 126, max: 130 }));
  const property = fc.property(fc.array(fc.tuple(number, number), { minLength: 1 }), fc.nat(600), (steps, known) => {
    const contents = steps.flatMap(([gap, count]) => [...Array(gap - 1).fill(""), "a ".repeat(count)]);
    const { run, lengths } = invert(
      contents.map((text) => Buffer.from(text)),
      0,
    );
    const counts = Array.from({ length: known }, (_, doc) => lengths[doc] ?? 0);
    const [list, scores] = [segmentInMemory(run).postingsOf(hashOf("a")), new Float64Array(known)];
    expect(list?.sumOf(new Uint32Array(known).fill(2))).toBe(2 * counts.filter(Boolean).length);
    list?.addScores(scores, 3, new Float32Array(known).fill(1));
    expect([...scores]).toEqual(counts.map((count) => (3 * count) / (count + 1)));
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});
