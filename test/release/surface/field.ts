/** One flag, setting, JSON field or the like. What is left out has no limit. */
export interface Field {
  readonly types?: readonly string[];
  readonly values?: readonly unknown[];
  readonly required?: true;
  readonly default?: unknown;
  /** Of a number, or of the length of a text or a list. */
  readonly min?: number;
  readonly max?: number;
  readonly pattern?: string;
  /** Keys that an object does not know are an error. */
  readonly closed?: true;
  /** The names of the fields that cannot be given with it. */
  readonly excludes?: readonly string[];
}

/** A name is its parent's, then a space or a dot, then its own. `[]` is an item of a list, and `*` any key of a map. */
export type Fields = Record<string, Field>;

export interface Surface {
  /** What users write. It may only come to accept more. */
  readonly takes?: Fields;
  /** What users read. It may gain fields and values. */
  readonly gives?: Fields;
}
