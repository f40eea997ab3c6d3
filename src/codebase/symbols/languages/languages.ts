import { C, CPP } from "./c.js";
import type { Language } from "./language.js";
import { CSHARP, GO, JAVA } from "./packaged.js";
import { PYTHON } from "./python.js";
import { RUBY } from "./ruby.js";
import { RUST } from "./rust.js";
import { JAVASCRIPT, TSX, TYPESCRIPT } from "./script.js";
import { TERRAFORM } from "./terraform.js";

/** It has no grammar: `sql.ts` scans it. */
const SQL: Language = { name: "sql", family: "sql", outline: "", calls: "", readImports: () => [] };

const EXTENSIONS: readonly (readonly [Language, string])[] = [
  [TYPESCRIPT, "ts mts cts"],
  [TSX, "tsx"],
  [JAVASCRIPT, "js jsx mjs cjs"],
  [PYTHON, "py pyi"],
  [JAVA, "java"],
  [GO, "go"],
  [RUST, "rs"],
  [C, "c h"],
  [CPP, "cc cpp cxx c++ hh hpp hxx h++ ipp"],
  [CSHARP, "cs"],
  [RUBY, "rb rake"],
  [TERRAFORM, "tf tofu"],
  [SQL, "sql psql pgsql ddl"],
];

const BY_EXTENSION: ReadonlyMap<string, Language> = new Map(
  EXTENSIONS.flatMap(([language, extensions]) => extensions.split(" ").map((extension) => [extension, language])),
);

export function languageOf(path: string): Language | undefined {
  const dot = path.lastIndexOf(".");
  return dot < 0 ? undefined : BY_EXTENSION.get(path.slice(dot + 1).toLowerCase());
}
