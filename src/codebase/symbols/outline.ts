import type { Node, QueryMatch } from "web-tree-sitter";
import { type Facts, KINDS } from "./facts.js";
import type { Language } from "./languages/language.js";
import type { Definition } from "./symbols.js";

const LONGEST_NAME = 200;
/** What JavaScript hangs functions on without making them anything's members. */
const NO_CONTAINER = /^(?:module|exports|this|window|globalThis)$/;

interface Found {
  readonly name: string;
  /** A holder, such as Rust's `impl`, names its members' container and is no definition itself. */
  readonly kind: Definition["kind"] | "holder";
  readonly container: string | undefined;
  readonly start: number;
  readonly end: number;
  readonly line: number;
  readonly endLine: number;
}

/** Reads the matches of a language's `outline` query. */
export function factsFrom(matches: readonly QueryMatch[], language: Language, text: string): Facts {
  const byName = new Map<number, Found>();
  const statements = new Set<string>();
  let scope: string | undefined;
  for (const { captures } of matches) {
    const nodes: Record<string, Node | undefined> = {};
    let kind: Found["kind"] | undefined;
    for (const { name, node } of captures) {
      nodes[name] = node;
      kind ??= name === "holder" ? name : KINDS.find((known) => known === name);
    }
    if (nodes.import) statements.add(nodes.import.text);
    scope ??= nodes.scope?.text;
    const node = kind && nodes[kind];
    if (!kind || !node || !nodes.name) continue;
    // `const f = () => {}` matches both as a constant and as a function.
    if (kind === "constant" && byName.has(nodes.name.startIndex)) continue;
    byName.set(nodes.name.startIndex, describe(kind, node, nodes.name.text, nodes.container?.text));
  }
  const definitions = nest([...byName.values()], language);
  return { definitions, imports: language.readImports([...statements], text), ...(scope ? { scope } : {}) };
}

function describe(kind: Found["kind"], node: Node, written: string, holder: string | undefined): Found {
  const path = written.includes("::") ? written.replace(/<[^<>]*>/g, "").split("::") : [written];
  const container = holder?.match(/[\p{L}\p{N}_$-]+/gu)?.findLast((part) => part !== "prototype");
  const { row, column } = node.endPosition;
  const line = node.startPosition.row + 1;
  return {
    name: path.at(-1) ?? written,
    kind,
    // Go's `*List[T]` and JavaScript's `ns.List.prototype` are both `List`.
    container: holder?.endsWith("]") ? /\w+/.exec(holder)?.[0] : (container ?? path.at(-2)),
    start: node.startIndex,
    end: node.endIndex,
    line,
    endLine: Math.max(line, column === 0 ? row : row + 1),
  };
}

function nest(found: Found[], { family }: Language): Definition[] {
  const definitions: Definition[] = [];
  const open: Found[] = [];
  for (const item of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    while ((open.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= item.start || open.at(-1)?.start === item.start)
      open.pop();
    const parent = open.at(-1);
    open.push(item);
    const { name, kind, line, endLine } = item;
    if (kind === "holder" || name === "" || name.length > LONGEST_NAME) continue;
    if (item.container === "module" && name === "exports") continue;
    const named = family === "script" && NO_CONTAINER.test(item.container ?? "") ? undefined : item.container;
    // `typedef struct a {} b` gives two names to one thing.
    const container = named ?? (kind === "type" && parent?.kind === "type" ? undefined : parent?.name);
    const isMember = named !== undefined || ["class", "type", "holder"].includes(parent?.kind ?? "");
    definitions.push({
      name,
      kind: kind === "function" && isMember ? "method" : kind,
      ...(container ? { container } : {}),
      line,
      endLine,
    });
  }
  return definitions;
}
