import { deflateSync, inflateSync } from "node:zlib";
import type { Definition } from "./symbols.js";

export interface Binding {
  /** As the imported module calls it; `*` takes every name. */
  readonly name: string;
  /** As the importer calls it. Absent for a name that is reached through the module, as in `np.zeros`. */
  readonly as?: string;
}

export interface Import {
  /** As the file writes it. */
  readonly source: string;
  readonly names: readonly Binding[];
}

/** All that is stored of a file. It follows from the content and the language alone. */
export interface Facts {
  readonly definitions: readonly Definition[];
  readonly imports: readonly Import[];
  /** The package or namespace that the file declares. */
  readonly scope?: string;
}

export const NO_FACTS: Facts = { definitions: [], imports: [] };

export const KINDS = ["function", "method", "class", "type", "constant", "module", "table", "resource"] as const;

type Columns = [
  names: string[],
  kinds: number[],
  containers: string[],
  lineSteps: number[],
  lengths: number[],
  imports: Import[],
  scope: string,
];

/** Columns compress far better than rows, and zlib's checksum shows damage. */
export function packFacts({ definitions, imports, scope = "" }: Facts): Buffer {
  const columns: Columns = [
    definitions.map(({ name }) => name),
    definitions.map(({ kind }) => KINDS.indexOf(kind)),
    definitions.map(({ container = "" }) => container),
    definitions.map(({ line }, index) => line - (definitions[index - 1]?.line ?? 0)),
    definitions.map(({ line, endLine }) => endLine - line),
    [...imports],
    scope,
  ];
  return deflateSync(JSON.stringify(columns));
}

/** Undefined if the bytes are damaged. */
export function unpackFacts(bytes: Uint8Array): Facts | undefined {
  let columns: Columns;
  try {
    columns = JSON.parse(inflateSync(bytes).toString());
  } catch {
    return undefined;
  }
  const [names, kinds, containers, lineSteps, lengths, imports, scope] = columns;
  let line = 0;
  const definitions = names.map((name, index): Definition => {
    line += lineSteps[index] ?? 0;
    const container = containers[index];
    const kind = KINDS[kinds[index] ?? 0] ?? "function";
    return { name, kind, ...(container ? { container } : {}), line, endLine: line + (lengths[index] ?? 0) };
  });
  return { definitions, imports, ...(scope ? { scope } : {}) };
}
