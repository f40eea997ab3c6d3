import { expect, test } from "vitest";
import { z } from "zod";
import { breaksOf } from "./surface/breaks.js";
import { inputFields } from "./surface/json-fields.js";
import { pinnedAreas, readPins, SURFACES } from "./surface/pins.js";

test("every area has its pins, and all pins have their area", () => {
  expect(pinnedAreas().sort()).toEqual(Object.keys(SURFACES).sort());
});

test.each(Object.entries(SURFACES))("nothing pinned of %s is gone or stricter", async (area, surfaceOf) => {
  expect(breaksOf(readPins(area), await surfaceOf()), "See docs/compatibility.md").toEqual([]);
});

const OLD = { size: z.int().min(1).max(9).default(5), mode: z.enum(["a", "b"]), note: z.string().optional() };
const fieldsOf = (changes: object) => inputFields("x", z.object({ ...OLD, ...changes }));

test.each<[object, string[]]>([
  [{ more: z.object({ needed: z.string() }).optional() }, []],
  [{ mode: z.enum(["a", "b", "c"]).optional(), size: z.number().default(5) }, []],
  [{ mode: z.string(), note: z.union([z.string(), z.object({ text: z.string() })]).optional() }, []],
  [{ more: z.string() }, ["x.more is new and required"]],
  [{ mode: z.enum(["a", "c"]) }, ["x.mode no longer takes b"]],
  [{ note: z.string() }, ["x.note has become required"]],
  [{ note: z.number().optional() }, ["x.note no longer takes string"]],
  [{ note: z.enum(["a"]).optional() }, ["x.note no longer takes anything but a"]],
  [{ note: z.string().regex(/a/).optional() }, ["x.note must now match a"]],
  [{ size: z.int().gt(1).max(8).default(5) }, ["x.size has a higher minimum, 2", "x.size has a lower maximum, 8"]],
  [{ size: OLD.size.default(6) }, ["x.size has another default, 6"]],
])("an input may only come to accept more: case %#", (changes, breaks) => {
  expect(breaksOf({ takes: fieldsOf({}) }, { takes: fieldsOf(changes) })).toEqual(breaks);
});

test.each<[object, string[]]>([
  [{ more: z.string(), note: z.string(), mode: z.enum(["a", "b", "c"]) }, []],
  [{ mode: z.enum(["a", "c"]) }, ["x.mode is no longer b"]],
  [{ mode: OLD.mode.optional() }, ["x.mode may now be absent"]],
  [{ mode: OLD.mode.nullable() }, ["x.mode may now be null"]],
])("an output may only gain fields and values: case %#", (changes, breaks) => {
  expect(breaksOf({ gives: fieldsOf({}) }, { gives: fieldsOf(changes) })).toEqual(breaks);
});

test("a renamed field is gone", () => {
  expect(breaksOf({ takes: { a: {} }, gives: { b: {} } }, { takes: { b: {} } })).toEqual(["a is gone", "b is gone"]);
});
