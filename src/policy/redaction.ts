import { isRecord } from "../config/document.js";
import { findSecrets, mergeMatches, type SecretMatch } from "./secrets.js";

/** `GIT_CONFIG_KEY_0` holds the name of a git setting. */
const SECRET_NAME = /(?<!^GIT_CONFIG_)KEY|TOKEN|SECRET|PASSW|CREDENTIAL/i;
/** Anything shorter, such as `none`, would blank out ordinary words. */
export const SHORTEST_SECRET = 12;
const REMEMBERED_CHARACTERS = 200_000;

export interface Redactor {
  /** The same text with each secret replaced by a marker. Doing it again changes nothing. */
  text(text: string): string;
  /** Every string in a JSON value, except under the keys in `except`. */
  deep<Value>(value: Value, except?: ReadonlySet<string>): Value;
}

/** Knows secrets by their form, and by value where the harness's own environment holds them. */
export function createRedactor(
  variables: Readonly<Record<string, string | undefined>>,
  secretNames: readonly string[] = [],
): Redactor {
  const ownSecrets = Object.entries(variables)
    .filter(([name, value = ""]) => secretNames.includes(name) || (SECRET_NAME.test(name) && !value.startsWith("/")))
    .map(([, value = ""]) => value.trim())
    .filter((value) => value.length >= SHORTEST_SECRET);

  // The same text goes to the journal, the store and the model, and most short ones recur.
  const clean = new Set<string>();
  let cleanLength = 0;

  function text(raw: string): string {
    if (raw.length < SHORTEST_SECRET || clean.has(raw)) return raw;
    const redacted = redact(raw);
    if (redacted !== raw || raw.length > REMEMBERED_CHARACTERS) return redacted;
    cleanLength += raw.length;
    if (cleanLength > REMEMBERED_CHARACTERS) {
      clean.clear();
      cleanLength = raw.length;
    }
    clean.add(raw);
    return raw;
  }

  function redact(raw: string): string {
    let redacted = "";
    let position = 0;
    const found = findSecrets(raw).filter(({ start }) => !raw.startsWith("[REDACTED:", start));
    for (const { start, end, kind } of mergeMatches([...found, ...ownSecrets.flatMap((own) => placesOf(own, raw))])) {
      redacted += `${raw.slice(position, start)}[REDACTED:${kind}]`;
      position = end;
    }
    return redacted + raw.slice(position);
  }

  function deep(value: unknown, except?: ReadonlySet<string>): unknown {
    if (typeof value === "string") return text(value);
    if (Array.isArray(value)) return value.map((item) => deep(item, except));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, inner]) => [key, except?.has(key) ? inner : deep(inner, except)]),
    );
  }

  return { text, deep: <Value>(value: Value, except?: ReadonlySet<string>) => deep(value, except) as Value };
}

function placesOf(secret: string, text: string): SecretMatch[] {
  const places: SecretMatch[] = [];
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
    places.push({ start, end: start + secret.length, kind: "variable" });
  }
  return places;
}
