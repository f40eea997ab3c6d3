import { parseDocument, type Scalar, visit } from "yaml";
import { z } from "zod";
import { type ErrorKind, PullwrightError } from "../domain/errors.js";
import { plural } from "../domain/text.js";

const SHOWN_PROBLEMS = 10;
const DIGITS = /^\d+(\.\d+)?$/;

/** Where a document came from, for its errors. */
export interface Origin {
  readonly name: string;
  readonly kind: ErrorKind;
  readonly cure: string;
}

/** Reads YAML or JSON. An empty document is an empty object. */
export function parseYaml(text: string, origin: Origin): unknown {
  try {
    const document = parseDocument(text, { merge: true, logLevel: "silent" });
    if (document.errors[0]) throw document.errors[0];
    visit(document, {
      Scalar(_, scalar) {
        if (hidesStructure(scalar, text))
          throw new Error("A line is indented or divided with the wrong kind of space.");
        keepDigits(scalar);
      },
    });
    return document.toJS() ?? {};
  } catch (error) {
    const problem = (error as Error).message.trimEnd();
    const line = text.split("\n").findIndex((each) => /(?:^ *|[:-])\u00A0/.test(each)) + 1;
    const cure =
      line > 0 ? `Line ${line} holds a no-break space, as text from a web page may. Type a plain one.` : origin.cure;
    throw new PullwrightError(origin.kind, `${origin.name} is not valid YAML: ${problem}`, cure);
  }
}

/** To YAML a no-break space is a letter, so the line that it indents or divides parses, with another meaning. */
function hidesStructure({ type, source = "", range }: Scalar, text: string): boolean {
  if (type !== "PLAIN" || !range || !/^(?:-|[\w.-]+:)?\u00A0/.test(source)) return false;
  return /^[ -]*$/.test(text.slice(text.lastIndexOf("\n", range[0]) + 1, range[0]));
}

/** As numbers, the branch 1.10 would be 1.1 and the key 007 would be 7. `respell` makes a number where one is wanted. */
function keepDigits(scalar: Scalar): void {
  const { value, source = "" } = scalar;
  if (typeof value === "number" && DIGITS.test(source) && String(value) !== source) scalar.value = source;
}

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, origin: Origin): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { issues } = result.error;
  const lines = issues
    .slice(0, SHOWN_PROBLEMS)
    .map(({ path, message }) => `  ${path.join(".") || "top level"}: ${message}`);
  throw new PullwrightError(
    origin.kind,
    [`${origin.name} has ${plural(issues.length, "problem")}:`, ...lines].join("\n"),
    origin.cure,
  );
}

type JsonSchema = z.core.JSONSchema.JSONSchema;

/**
 * Puts what a person typed into the schema's own spelling: `Timeout_Seconds` for `timeoutSeconds`, `yes` for true,
 * a quoted number, one value for a list, and a key left empty. What fits nothing is left for validation to name.
 */
export function respell(schema: z.ZodType, value: unknown, origin: Origin): unknown {
  return respellAs(z.toJSONSchema(partUsed(schema, value), { io: "input", unrepresentable: "any" }), value, origin);
}

/** Describing every setting takes longer than reading a file, and most files give only a few. */
function partUsed(schema: z.ZodType, value: unknown): z.ZodType {
  if (!(schema instanceof z.ZodObject) || !isRecord(value)) return schema;
  const given = new Set(Object.keys(value).map(bare));
  const used = Object.entries(schema.shape).filter(([key]) => given.has(bare(key)));
  return z.object(Object.fromEntries(used)).catchall(schema.def.catchall ?? z.unknown());
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const bare = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, "");
const asSchema = (schema: unknown): JsonSchema => (isRecord(schema) ? schema : {});

function respellAs(schema: JsonSchema, value: unknown, origin: Origin): unknown {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return respellAs(closestChoice(choices, value), value, origin);
  if (schema.type === "array") {
    return (Array.isArray(value) ? value : [value]).map((item) => respellAs(asSchema(schema.items), item, origin));
  }
  // It goes no deeper than the schema, since a document can nest without end.
  if (isRecord(value)) return schema.type === "object" ? respellKeys(schema, value, origin) : value;
  if (schema.type === "string" && (typeof value === "number" || typeof value === "boolean")) return String(value);
  return typeof value === "string" ? respellWord(schema, value) : value;
}

function closestChoice(choices: readonly JsonSchema[], value: unknown): JsonSchema {
  const kind = Array.isArray(value) ? "array" : typeof value;
  const converts = (choice: JsonSchema): boolean => typeof value === "string" && respellWord(choice, value) !== value;
  return choices.find(converts) ?? choices.find((choice) => choice.type === kind) ?? {};
}

function respellKeys(schema: JsonSchema, value: Record<string, unknown>, origin: Origin): Record<string, unknown> {
  const spellings = new Map(Object.keys(schema.properties ?? {}).map((key) => [bare(key), key]));
  const respelled = new Map<string, unknown>();
  for (const [typed, inner] of Object.entries(value)) {
    const known = spellings.get(bare(typed));
    if (known && inner === null) continue;
    const key = known ?? typed;
    if (respelled.has(key)) {
      throw new PullwrightError(
        origin.kind,
        `${origin.name} gives ${key} twice, in two spellings.`,
        "Keep one of them.",
      );
    }
    respelled.set(
      key,
      respellAs(asSchema(known ? schema.properties?.[known] : schema.additionalProperties), inner, origin),
    );
  }
  return Object.fromEntries(respelled);
}

function respellWord(schema: JsonSchema, word: string): unknown {
  if (schema.enum) return schema.enum.find((choice) => bare(String(choice)) === bare(word)) ?? word;
  if (schema.type === "boolean" && /^(true|yes|on)$/i.test(word)) return true;
  if (schema.type === "boolean" && /^(false|no|off)$/i.test(word)) return false;
  const numeric = schema.type === "number" || schema.type === "integer";
  return numeric && DIGITS.test(word.trim()) ? Number(word) : word;
}
