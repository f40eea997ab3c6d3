import { z } from "zod";
import { isRecord } from "../../../src/config/document.js";
import type { Field, Fields } from "./field.js";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export const inputFields = (name: string, schema: z.ZodType): Fields =>
  schemaFields(name, z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));

/** Every field of a JSON Schema. A reference counts as a type, so its target needs a call of its own. */
export function schemaFields(name: string, schema: JsonSchema, isRequired = false): Fields {
  const choices = choicesOf(schema);
  const own = choices.map(limitsOf).reduce(either);
  const fields: Fields = { [name]: { ...own, required: isRequired || undefined, default: defaultOf(schema) } };
  for (const choice of choices) {
    const { properties = {}, required = [], additionalProperties, items, propertyNames } = choice;
    const owner = name + variantOf(choice, choices);
    const inner: [string, unknown, boolean?][] = [
      ...Object.entries(properties).map(([key, each]): [string, unknown, boolean] => [
        `${owner}.${key}`,
        each,
        required.includes(key),
      ]),
      [`${owner}.*`, additionalProperties],
      [`${owner}.<key>`, propertyNames],
      [`${owner}[]`, items],
    ];
    if (owner !== name) fields[owner] = {};
    for (const [path, each, isNeeded] of inner) {
      if (isRecord(each)) Object.assign(fields, schemaFields(path, each, isNeeded));
    }
  }
  return fields;
}

function choicesOf(schema: JsonSchema): JsonSchema[] {
  if (schema.allOf) {
    const properties = Object.assign({}, ...schema.allOf.map((part) => part.properties));
    return [{ type: "object", properties, required: schema.allOf.flatMap((part) => part.required ?? []) }];
  }
  return (schema.anyOf ?? schema.oneOf)?.flatMap(choicesOf) ?? [schema];
}

/** Among several objects, one is known by its first fixed word, or else by the first key that it needs. */
function variantOf({ properties, required = [] }: JsonSchema, choices: readonly JsonSchema[]): string {
  if (!properties || choices.filter((choice) => choice.properties).length < 2) return "";
  const words = Object.values(properties).flatMap((each) => (isRecord(each) && each.const) || []);
  return `(${words[0] ?? required[0]})`;
}

/** An object's default repeats those of its fields, and grows with them. */
const defaultOf = (schema: JsonSchema): unknown => (isRecord(schema.default) ? undefined : schema.default);

function limitsOf(schema: JsonSchema): Field {
  const type = schema.$ref?.replace(/.*\//, "") ?? schema.type;
  const bound = (...limits: unknown[]) =>
    limits.find((limit): limit is number => typeof limit === "number" && Math.abs(limit) < Number.MAX_SAFE_INTEGER);
  const [above, below] = [bound(schema.exclusiveMinimum), bound(schema.exclusiveMaximum)];
  const hair = schema.type === "integer" ? 1 : 1e-9;
  return {
    types: type === undefined ? undefined : [type].flat(),
    values: schema.type === "null" ? [] : (schema.enum ?? (schema.const === undefined ? undefined : [schema.const])),
    min: bound(above === undefined ? schema.minimum : above + hair, schema.minLength, schema.minItems),
    max: bound(below === undefined ? schema.maximum : below - hair, schema.maxLength, schema.maxItems),
    pattern: schema.pattern ?? schema.format,
    closed: schema.additionalProperties === false || undefined,
  };
}

function either(first: Field, second: Field): Field {
  const both = <Item>(some?: readonly Item[], more?: readonly Item[]) =>
    some && more && [...new Set([...some, ...more])];
  return {
    types: both(first.types, second.types),
    values: both(first.values, second.values),
    min: first.min ?? second.min,
    max: first.max ?? second.max,
    pattern: first.pattern ?? second.pattern,
    closed: first.closed ?? second.closed,
  };
}

/** Every field of a document that has no schema, as one example shows it. A null tells no type. */
export function exampleFields(name: string, value: unknown): Fields {
  const type = Array.isArray(value) ? "array" : typeof value;
  const inner = Array.isArray(value)
    ? value.map((item) => exampleFields(`${name}[]`, item))
    : Object.entries(isRecord(value) ? value : {}).map(([key, each]) => exampleFields(`${name}.${key}`, each));
  return Object.assign({ [name]: value === null ? {} : { types: [type] } }, ...inner);
}
