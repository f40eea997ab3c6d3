import type { Definition } from "../symbols.js";
import type { Language } from "./language.js";

/** A function's declarator lies under one more for each `*` of its result. */
const declaring = (name: string): string => {
  const plain = `(function_declarator declarator: ${name})`;
  return `[${plain} (pointer_declarator declarator: [${plain} (pointer_declarator declarator: ${plain})])]`;
};
const VARIABLE = "[(identifier) @name (_ declarator: (identifier) @name)]";

const COMMON = `
(struct_specifier name: (type_identifier) @name body: (_)) @type
(union_specifier name: (type_identifier) @name body: (_)) @type
(enum_specifier name: (type_identifier) @name body: (_)) @type
(enumerator name: (_) @name) @constant
(type_definition declarator: [(type_identifier) @name (pointer_declarator declarator: (type_identifier) @name)]) @type
(type_definition declarator: (function_declarator declarator: (parenthesized_declarator (_ declarator: (type_identifier) @name)))) @type
(translation_unit (declaration declarator: (init_declarator declarator: ${VARIABLE})) @constant)
(preproc_include path: (_) @import)
`;
const CALLS = "(call_expression function: [(identifier) @call (field_expression field: (field_identifier) @call)])";

const COMMENT = String.raw`/\*[^]*?(?:\*/|(?![^]))`;
const STRING = String.raw`"(?:[^"\\\n]|\\.){0,500}"|'\\?"'`;
const MACRO_OR_COMMENT = new RegExp(
  String.raw`^[ \t]*#[ \t]*define[ \t]+(\w{1,200})((?:[^\n\\/"]+|\\[^]|${COMMENT}|${STRING}|[/"]){0,5000})|${COMMENT}|//.*|${STRING}`,
  "gm",
);

/** A macro such as `__init` or `__user` beside a type, which the grammar would take for the declared name. */
const ANNOTATION =
  /\b__[a-z_]{1,40}(?<!_t)(?=\s{1,4}\**[a-z_A-Z]\w{0,200} ?[(,)=;[])(?<!(?:struct|enum|union|^|[(,;{])\s{0,4}__[a-z_]{1,40})/gm;

/** The same before a type, perhaps with arguments, as in `__printf(1, 2) void`. */
const ATTRIBUTE =
  /\b__[a-z_]{1,40}(?<!_t)(?:\([\w, ]{0,40}\)(?=\s{1,4}[a-z_])|(?=\s{1,4}(?:void|int|char|long|bool|unsigned|const|struct|enum|static|inline|__\w{1,40})\b[ (*]))/g;

const readImports: Language["readImports"] = (paths) =>
  paths.flatMap((path) => (/^["<]/.test(path) ? [{ source: path.slice(1, -1), names: [] }] : []));

/**
 * Empties the bodies of functions and initialisers that close in the first column. They are most of a C file and
 * most of its macro-made syntax errors, and they define nothing.
 */
function hollow(text: string): string {
  const opening = /\)[ \t]*\n?\{[ \t]*$|=[ \t]*\n?\{[ \t]*$/gm;
  const kept: string[] = [];
  let from = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const start = opening.lastIndex;
    const lineStart = text.lastIndexOf("\n", start - 1) + 1;
    if (/\s/.test(text.charAt(lineStart))) continue;
    const end = text.indexOf("\n}", start);
    if (end < 0) break;
    kept.push(text.slice(from, start), "\n".repeat(countLines(text, start, end)));
    from = opening.lastIndex = end;
  }
  return kept.join("") + text.slice(from);
}

/** Half of all definitions are macros, which the parser reads slowly and often wrongly. Comments go with them. */
function skim(text: string) {
  const definitions: Definition[] = [];
  let [line, counted] = [1, 0];
  const rest = text.replace(MACRO_OR_COMMENT, (match: string, name?: string, body = "", offset = 0) => {
    if (match.startsWith('"') || match.startsWith("'")) return match;
    line += countLines(text, counted, offset);
    counted = offset;
    const lines = countLines(match, 0, match.length);
    // A name without a value is an include guard or a switch.
    if (name && body.trim() !== "") {
      definitions.push({ name, kind: body.startsWith("(") ? "function" : "constant", line, endLine: line + lines });
    }
    return lines === 0 ? " " : "\n".repeat(lines);
  });
  return { rest: rest.replace(ATTRIBUTE, "").replace(ANNOTATION, ""), definitions };
}

function countLines(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = text.indexOf("\n", start); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

export const C: Language = {
  name: "c",
  family: "c",
  outline: `${COMMON} (function_definition declarator: ${declaring("(identifier) @name")}) @function`,
  calls: CALLS,
  readImports,
  hollow,
  skim,
};

const MEMBER = "[(identifier) (field_identifier) (destructor_name) (operator_name) (qualified_identifier)] @name";

/** In `class SHOP_EXPORT Cart {`, the grammar would take the macro for the class and the class for a function. */
const EXPORT_MACRO =
  /\b(class|struct)[ \t]+[A-Z][A-Z\d_]{2,60}(?=[ \t]+(?!final\b)[A-Za-z]\w{0,200}(?: final)?\s{0,4}(?:\{|:(?!:)))/g;

export const CPP: Language = {
  ...C,
  name: "cpp",
  skim: (text) => skim(text.replace(EXPORT_MACRO, "$1")),
  outline: `${COMMON}
(function_definition declarator: ${declaring(MEMBER)}) @function
(function_definition declarator: (reference_declarator (function_declarator declarator: ${MEMBER}))) @function
(class_specifier name: (type_identifier) @name body: (_)) @class
(alias_declaration name: (_) @name) @type
(namespace_definition name: (_) @name) @module`,
  calls: `${CALLS}
(call_expression function: [(qualified_identifier) @call (template_function name: (_) @call)])
(new_expression type: (type_identifier) @call)`,
};

/** Both languages name their headers `.h`. */
export const looksLikeCpp = (text: string): boolean =>
  /^[ \t]*(?:namespace \w*[ \n]?\{|template ?<|(?:public|private|protected):$|class (?:[A-Z_]+ )?\w+(?: final)?[ \n](?:\{|: ))/m.test(
    text,
  );
