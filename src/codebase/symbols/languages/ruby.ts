import { type Language, quotedSources } from "./language.js";

export const RUBY: Language = {
  name: "ruby",
  family: "ruby",
  outline: `
[(method name: (_) @name) (singleton_method name: (_) @name)] @function
(class name: (_) @name) @class
(module name: (_) @name) @module
(assignment left: (constant) @name) @constant
(call !receiver method: (identifier) @_ arguments: (argument_list (string))
  (#any-of? @_ "require" "require_relative" "load" "autoload")) @import`,
  // A call needs neither brackets nor a receiver, and then reads like a variable.
  calls: `
(call method: (identifier) @call)
(call receiver: [(constant) @call (scope_resolution name: (_) @call)] method: (identifier) @_ (#eq? @_ "new"))
(body_statement (identifier) @call)`,
  readImports: (statements) =>
    statements.flatMap((statement) =>
      quotedSources([statement]).map(({ source, names }) => ({
        source: statement.startsWith("require_relative") ? `./${source}` : source,
        names,
      })),
    ),
};
