import type { Binding, Import } from "../facts.js";
import { type Language, withMembers } from "./language.js";

const FUNCTION = "[(arrow_function) (function_expression) (generator_function)]";
const VARIABLE = "(_ (variable_declarator name: (identifier) @name) @constant)";

const COMMON = `
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @method
(variable_declarator name: (identifier) @name value: ${FUNCTION}) @function
(pair key: (property_identifier) @name value: (function_expression)) @method
(assignment_expression left: (member_expression object: (_) @container property: (_) @name) right: ${FUNCTION}) @function
(program ${VARIABLE})
(export_statement ${VARIABLE})
(import_statement) @import
(export_statement source: (_)) @import
(call_expression function: (import) arguments: (arguments . (string) @import))
(variable_declarator value: (call_expression function: (identifier) @_ arguments: (arguments . (string))) (#eq? @_ "require")) @import
(call_expression function: [(identifier) @_ (member_expression property: (_) @_)] arguments: (arguments . (string) @import)
  (#any-of? @_ "require" "mock" "doMock" "requireActual" "importActual"))
`;

const TYPES = `
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(internal_module name: (identifier) @name) @module
(ambient_declaration (function_signature name: (_) @name) @function)
(method_signature name: (property_identifier) @name) @method
(abstract_method_signature name: (property_identifier) @name) @method
(public_field_definition name: (_) @name value: (arrow_function)) @method
`;

const CALLEE = "[(identifier) @call (member_expression property: (_) @call)]";
const CALLS = `(call_expression function: ${CALLEE}) (new_expression constructor: ${CALLEE})`;
const ELEMENTS = `(jsx_opening_element name: ${CALLEE}) (jsx_self_closing_element name: ${CALLEE})`;

function readImports(statements: readonly string[], text: string): Import[] {
  const imports = statements.flatMap((statement) => {
    const bare = statement.replace(/(?<![\w:"'./@*])(?:\/\/.*|\/\*[^*]*\*\/)/g, "");
    const [, clause = "", source] = /^([^"']*)["']([^"'\n]+)["']/.exec(bare) ?? [];
    if (!source) return [];
    const [outside = "", list = ""] = clause.replace(/^(?:import|export)\s+(?:type\s+)?/, "").split(/[{}]/);
    const names = list.split(",").flatMap((item): Binding[] => {
      const [name, as = name] = item.match(/[\w$]+/g)?.filter((word) => word !== "type" && word !== "as") ?? [];
      return name ? [{ name, as }] : [];
    });
    const whole = (/\*\s*as\s+([\w$]+)/.exec(outside) ?? /^(?!from\s*$)([\w$]+)/.exec(outside))?.[1];
    if (whole) names.push({ name: "default", as: whole });
    else if (outside.startsWith("*")) names.push({ name: "*" });
    return [{ source, names, ...(whole ? { whole } : {}) }];
  });
  return withMembers(imports, text);
}

const script = { family: "script", readImports } as const;

export const JAVASCRIPT: Language = {
  ...script,
  name: "javascript",
  outline: `${COMMON} (field_definition property: (_) @name value: (arrow_function)) @method`,
  calls: CALLS + ELEMENTS,
};
export const TYPESCRIPT: Language = { ...script, name: "typescript", outline: COMMON + TYPES, calls: CALLS };
export const TSX: Language = { ...TYPESCRIPT, name: "tsx", calls: CALLS + ELEMENTS };
