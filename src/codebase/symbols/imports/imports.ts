import type { Family } from "../languages/language.js";
import { languageOf } from "../languages/languages.js";
import type { ParsedTree } from "../parsed-tree.js";
import { C_INCLUDES, RUBY_REQUIRES } from "./by-path.js";
import { csharpImports, goImports, javaImports, type ScopeResolver, terraformImports } from "./by-scope.js";
import { PYTHON_IMPORTS } from "./python.js";
import type { Resolver } from "./resolver.js";
import { RUST_IMPORTS } from "./rust.js";
import { SCRIPT_IMPORTS } from "./script.js";

const RESOLVERS: Record<Family, Resolver | ScopeResolver | undefined> = {
  script: SCRIPT_IMPORTS,
  python: PYTHON_IMPORTS,
  rust: RUST_IMPORTS,
  c: C_INCLUDES,
  ruby: RUBY_REQUIRES,
  java: javaImports,
  csharp: csharpImports,
  go: goImports,
  terraform: terraformImports,
  sql: undefined,
};

/** The files that `path` names, and those that define what it takes from them. */
export function importsOf(tree: ParsedTree, path: string): Promise<readonly string[]> {
  return tree.remember(`imports ${path}`, async () => {
    const family = languageOf(path)?.family;
    const resolver = family && RESOLVERS[family];
    if (!resolver) return [];
    const facts = await tree.facts(path);
    const found = new Set(
      typeof resolver === "function" ? await resolver(tree, path, facts) : await follow(tree, resolver, path),
    );
    found.delete(path);
    return [...found];
  });
}

async function follow(tree: ParsedTree, resolver: Resolver, path: string): Promise<string[]> {
  const found: string[] = [];
  for (const { module, names } of await resolvedImports(tree, resolver, path)) {
    found.push(module);
    for (const { name } of names) {
      const origin = await tree.remember(`origin ${name} ${module}`, () =>
        originOf(tree, resolver, module, name, new Set()),
      );
      if (origin) found.push(origin);
    }
  }
  return found;
}

function resolvedImports(tree: ParsedTree, resolver: Resolver, path: string) {
  return tree.remember(`resolved ${path}`, async () => {
    const resolved = (await tree.facts(path)).imports.map(async ({ source, names }) => {
      const module = await resolver.resolve(tree, path, source);
      return module ? [{ module, names }] : [];
    });
    return (await Promise.all(resolved)).flat();
  });
}

/** The file behind a name that `module` gives out, however many index files hand it on. */
async function originOf(
  tree: ParsedTree,
  resolver: Resolver,
  module: string,
  name: string,
  seen: Set<string>,
): Promise<string | undefined> {
  const place = `${name} ${module}`;
  const isNamed = seen.size === 0;
  if (name === "*" || seen.has(place)) return undefined;
  seen.add(place);
  const handsOn = resolver.mayReexport?.(module) === true;
  if (isNamed && !handsOn) return module;

  const imports = handsOn ? await resolvedImports(tree, resolver, module) : [];
  for (const { module: next, names } of imports) {
    const binding = names.find(({ as }) => as === name);
    if (binding) return (await originOf(tree, resolver, next, binding.name, seen)) ?? next;
  }
  const { definitions } = await tree.facts(module);
  if (definitions.some((definition) => definition.name === name && !definition.container)) return module;
  const inner = resolver.submodule?.(tree, module, name);
  if (inner) return inner;
  for (const { module: next, names } of imports) {
    const origin = names.some((binding) => binding.name === "*") && (await originOf(tree, resolver, next, name, seen));
    if (origin) return origin;
  }
  return undefined;
}
