#!/usr/bin/env node
// The bundle's entry. It loads the chunks that scripts/bundle.mjs made, through a cache of their compiled code.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { CodeCache } from "./code-cache.js";

/** Filled in by scripts/bundle.mjs. */
declare const BUNDLE: { readonly id: string; readonly entry: string };

type Load = (specifier: string) => Promise<unknown>;
type Chunk = (load: Load, meta: ImportMeta, require: NodeJS.Require) => Promise<unknown>;

const folder = dirname(fileURLToPath(import.meta.url));
const require = createRequire(import.meta.url);
const command = /^[a-z]{1,20}$/.exec(process.argv[2] ?? "")?.[0] ?? "pullwright";
// Beside the code, so that whoever could plant a cache could as well change the code.
const cache = new CodeCache(join(folder, "compiled", `${command}-${process.version}-${process.arch}-${BUNDLE.id}`));
const loaded = new Map<string, Promise<unknown>>();

async function evaluate(specifier: string): Promise<unknown> {
  if (!specifier.startsWith("./")) return import(specifier);
  const chunk = cache.compile(specifier, join(folder, specifier)).runInThisContext() as Chunk;
  return chunk(load, import.meta, require);
}

function load(specifier: string): Promise<unknown> {
  const module = loaded.get(specifier) ?? evaluate(specifier);
  loaded.set(specifier, module);
  return module;
}

/**
 * A review is over before most optimised code has paid for itself, and compiling it costs a sixth of its processor time.
 * Other releases have other flags. Node's own modules come first, since their compiled code is refused once a flag is set.
 */
function optimiseLess(): void {
  if (!process.version.startsWith("v20.")) return;
  for (const name of "child_process crypto fs/promises http os stream/web timers/promises tls zlib".split(" ")) {
    require(`node:${name}`);
  }
  const { setFlagsFromString } = require("node:v8") as typeof import("node:v8");
  setFlagsFromString("--wasm-tiering-budget=100000000 --interrupt-budget=400000 --semi-space-growth-factor=16");
}

if (command === "review") optimiseLess();
// A wrong call may name no command at all.
process.on("exit", (code) => code <= 1 && cache.save());
await load(BUNDLE.entry);
