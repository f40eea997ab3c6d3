import type { Import } from "../facts.js";
import type { Language } from "./language.js";

const TYPE = "[(type_identifier) @name (generic_type type: (type_identifier) @name)]";

export const RUST: Language = {
  name: "rust",
  family: "rust",
  outline: `
[(function_item name: (_) @name) (function_signature_item name: (_) @name) (macro_definition name: (_) @name)] @function
[(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)] @type
[(trait_item name: (_) @name) (type_item name: (_) @name)] @type
[(const_item name: (_) @name) (static_item name: (_) @name)] @constant
(mod_item name: (_) @name body: (_)) @module
(impl_item type: ${TYPE}) @holder
(mod_item !body) @import
(use_declaration argument: (_) @import)`,
  calls: `
(call_expression function: [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])
(generic_function function: [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])
(macro_invocation macro: (identifier) @call)
(token_tree (identifier) @call . (token_tree . "("))`,
  readImports: (statements) => statements.flatMap(readStatement),
};

/** `a::{b, c::d as e}` imports `b` from `a`, and `d` from `a::c`. */
function readStatement(statement: string): Import[] {
  const declared = /\bmod\s+(\w+)\s*;$/.exec(statement)?.[1];
  if (declared) return [{ source: `self::${declared}`, names: [] }];
  const imports: Import[] = [];
  const prefixes: string[][] = [];
  for (const [, item = "", mark] of statement.replace(/\/\/.*/g, "").matchAll(/([^{},]*)([{},]|$)/g)) {
    const [path = "", as] = item.trim().split(/\sas\s/);
    const own = path.match(/[\w*]+/g) ?? [];
    const parts = [...(prefixes.at(-1) ?? []), ...own];
    if (mark === "{") prefixes.push(parts);
    else if (own.length > 0) {
      if (parts.length > 1 && parts.at(-1) === "self") parts.pop();
      const name = parts.length > 1 ? parts.pop() : undefined;
      imports.push({ source: parts.join("::"), names: name ? [{ name, as: as?.trim() ?? name }] : [] });
    }
    if (mark === "}") prefixes.pop();
  }
  return imports;
}
