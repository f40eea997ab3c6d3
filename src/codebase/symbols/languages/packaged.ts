import { type Language, quotedSources } from "./language.js";

/** `import static a.b.C.d;` and `using X = A.B;` name `a.b.C.d` and `A.B`. */
const dottedSources: Language["readImports"] = (statements) =>
  statements.flatMap((statement) => {
    const source = /\s([\p{L}\p{N}_.*]+)\s*;$/u.exec(statement)?.[1];
    return source ? [{ source, names: [] }] : [];
  });

export const JAVA: Language = {
  name: "java",
  family: "java",
  outline: `
[(class_declaration name: (_) @name) (record_declaration name: (_) @name) (enum_declaration name: (_) @name)] @class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @type
[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name)] @method
(field_declaration (modifiers "static") declarator: (variable_declarator name: (_) @name)) @constant
(enum_constant name: (_) @name) @constant
(package_declaration [(identifier) (scoped_identifier)] @scope)
(import_declaration) @import`,
  calls: `
(method_invocation name: (_) @call)
(method_reference "::" (identifier) @call)
(object_creation_expression type: [(type_identifier) @call (generic_type (type_identifier) @call)])`,
  readImports: dottedSources,
};

const CSHARP_NAME = "[(identifier) @call (generic_name (identifier) @call)]";

export const CSHARP: Language = {
  name: "c-sharp",
  family: "csharp",
  outline: `
[(class_declaration name: (_) @name) (record_declaration name: (_) @name) (struct_declaration name: (_) @name)] @class
[(interface_declaration name: (_) @name) (enum_declaration name: (_) @name) (delegate_declaration name: (_) @name)] @type
[(method_declaration name: (_) @name) (constructor_declaration name: (_) @name) (property_declaration name: (_) @name)] @method
[(namespace_declaration name: (_) @scope) (file_scoped_namespace_declaration name: (_) @scope)]
(using_directive) @import`,
  calls: `
(invocation_expression function: [${CSHARP_NAME} (member_access_expression name: ${CSHARP_NAME})])
(member_binding_expression name: (identifier) @call)
(object_creation_expression type: ${CSHARP_NAME})`,
  readImports: dottedSources,
};

export const GO: Language = {
  name: "go",
  family: "go",
  outline: `
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @container)) name: (_) @name) @method
(method_elem name: (_) @name) @method
[(type_spec name: (_) @name) (type_alias name: (_) @name)] @type
(source_file (const_declaration (const_spec (identifier) @name) @constant))
(source_file (var_declaration (var_spec (identifier) @name) @constant))
(source_file (var_declaration (var_spec_list (var_spec (identifier) @name) @constant)))
(package_clause (_) @scope)
(import_spec path: (_) @import)`,
  calls: "(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])",
  readImports: quotedSources,
};
