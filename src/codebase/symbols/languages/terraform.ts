import { type Language, quotedSources } from "./language.js";

const label = (capture: string) => `(string_lit (template_literal) @${capture})`;

export const TERRAFORM: Language = {
  name: "hcl",
  family: "terraform",
  outline: `
(block (identifier) @_ . ${label("container")} . ${label("name")} (#any-of? @_ "resource" "data")) @resource
(block (identifier) @container . ${label("name")} (#eq? @container "module")) @module
(block (identifier) @container . ${label("name")} (#any-of? @container "variable" "output")) @constant
(block (identifier) @container (body (attribute (identifier) @name) @constant) (#eq? @container "locals"))
(block (identifier) @_ (body (attribute (identifier) @_key) @import) (#eq? @_ "module") (#eq? @_key "source"))`,
  // What a block refers to is what it depends on, as a function does on its callees.
  calls: "(get_attr (identifier) @call)",
  readImports: quotedSources,
};
