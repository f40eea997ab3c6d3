import type { Import } from "../facts.js";
import { type Language, withMembers } from "./language.js";

export const PYTHON: Language = {
  name: "python",
  family: "python",
  outline: `
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(module (expression_statement (assignment left: (identifier) @name) @constant))
[(import_statement) (import_from_statement)] @import`,
  calls: `
(call function: [(identifier) @call (attribute attribute: (_) @call)])
(decorator [(identifier) @call (attribute attribute: (_) @call)])`,
  readImports(statements, text) {
    const imports = statements.flatMap(readStatement);
    // After `from a import b`, a use of `b.c` suggests that `a.b` is a module.
    const submodules = imports.flatMap(({ source, names }) =>
      names
        .filter(({ name }) => /^_*[a-z]/.test(name))
        .map(({ name, as }) => ({ source: source + (source.endsWith(".") ? "" : ".") + name, names: [], whole: as })),
    );
    const all = withMembers([...imports, ...submodules], text);
    return all.filter(({ names }, index) => index < imports.length || names.length > 0);
  },
  mayDefine: (name) => `(?:\\bdef|\\bclass)[\\s\\\\]+${name}|(?:^|;[ \\t]*)${name}[ \\t]*[:=]`,
};

function readStatement(statement: string): (Import & { whole?: string })[] {
  const plain = statement.replace(/#.*|[\\()]/g, " ").replace(/\s+/g, " ");
  const [, from, list = ""] = /^(?:from ?(\S+?) ?)?\bimport\b(.*)/.exec(plain) ?? [];
  const items = list.split(",").flatMap((item) => {
    const [name = "", as = name] = item.trim().split(" as ");
    return name ? [{ name, as }] : [];
  });
  if (from === undefined) return items.map(({ name, as }) => ({ source: name, names: [], whole: as }));
  return [{ source: from, names: items }];
}
