// Turns a chunk from an ES module into a function, since Node 20 can reuse compiled code only for plain scripts.
import { isBuiltin } from "node:module";
import { init, parse } from "es-module-lexer";
import { transformSync } from "esbuild";

await init;

/** `import one, * as all` or `import { a as b }`, as declarations. */
function declarationsFor(statement, specifier) {
  const clause = /^import\s*([^"]*?)\s*(?:from\s*)?"/.exec(statement)[1];
  // Importing one of Node's modules would also load all that it otherwise loads on demand.
  const isRequired = isBuiltin(specifier);
  const module = isRequired ? `require("${specifier}")` : `(await __load("${specifier}"))`;
  const [, first, all, named] = /^([\w$]+)?,?\s*(?:\* as ([\w$]+)|(\{[^}]*\}))?$/.exec(clause);
  const bindings = [
    first && `${first} = ${module}${isRequired ? "" : ".default"}`,
    all && `${all} = ${module}`,
    named && `${named.replaceAll(" as ", ": ")} = ${module}`,
  ].filter(Boolean);
  return bindings.length > 0 ? `const ${bindings.join(", ")}` : `void ${module}`;
}

/** An importer gets each export's value once, so none may change later. esbuild refuses an assignment to a constant. */
function refuseChangingExports(name, source, exports) {
  const locals = new Set(exports.map(({ ln }) => ln));
  // TypeScript declares an enum and then fills it in at once.
  const isEnum = (local) => source.includes(`})(${local} || (${local} = {}));`);
  const constant = source.replace(/^(?:var|let) ([\w$]+(?:, [\w$]+)*)/gm, (all, names) =>
    names.split(", ").some((local) => locals.has(local) && !isEnum(local)) ? `const ${names}` : all,
  );
  transformSync(constant, { sourcefile: name, logOverride: { "assign-to-constant": "error" }, logLevel: "error" });
}

/** The function is called by src/cli/launcher.ts, and gives the chunk's exports. */
export function asFunction(name, source) {
  const [imports, exports] = parse(source, name);
  refuseChangingExports(name, source, exports);
  const [statements, pieces] = [[], []];
  let at = 0;
  for (const { d: kind, n: specifier, ss: start, se: end } of imports.toSorted((a, b) => a.ss - b.ss)) {
    pieces.push(source.slice(at, start));
    at = kind >= 0 ? start + "import".length : end;
    if (kind === -1) statements.push(`${declarationsFor(source.slice(start, end), specifier)};\n`);
    else pieces.push(kind >= 0 ? "__load" : "__meta");
  }
  const body = (pieces.join("") + source.slice(at)).replace(/^#!.*/, "").replace(/^export \{[^}]*\};$/m, "");
  const result = exports.map(({ n, ln }) => `${JSON.stringify(n)}: ${ln}`).join(", ");
  return `(async function (__load, __meta, require) {\n"use strict";\n${statements.join("")}${body}\nreturn { ${result} };\n})\n`;
}
