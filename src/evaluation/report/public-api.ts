import type { ShownFile } from "./patches.js";

const LONGEST_DECLARATION = 500;

/** By the ends of file names: the first line of a declaration that other code can use. */
const DECLARATIONS: readonly (readonly [RegExp, RegExp])[] = [
  [/\.[cm]?[jt]sx?$/, /^(?:export\s|module\.exports\b|exports\.\w)/],
  [/\.pyi?$/, /^(?: {4}|\t)?(?:async def|def|class) (?:[^\W_]|__\w+__)|^__all__\b/],
  [/\.go$/, /^(?:func(?: \([^)]*\))?|type|var|const) [A-Z]/],
  [/\.rs$/, /^\s*pub /],
  [/\.(?:java|cs)$/, /^\s*(?:public|protected) /],
  [/\.kt$/, /^(?: {4}|\t)?(?:(?:public|open|data|suspend|abstract|sealed|enum) )*(?:fun|class|interface|object) /],
];

/** Without the body or value that may follow on the same line. */
const signatureOf = (line: string): string =>
  line
    .replace(/(?<=\))([^(){]*?)(?:\{|=>).*$/, "$1")
    .replace(/^([^(]*\b(?:const|let|var|static)\b[^=(]*)=(?!.*\().*$/, "$1")
    .replace(/\s+|[{;]\s*$/g, "");

/** Whether a public declaration is added, removed or given another first line. */
export function changesPublicApi(files: readonly ShownFile[]): boolean {
  return files.some(({ path, before, after }) => {
    const [, pattern] = DECLARATIONS.find(([names]) => names.test(path)) ?? [];
    const declared = (lines: readonly string[]): string =>
      lines
        .map((line) => line.slice(0, LONGEST_DECLARATION))
        .filter((line) => pattern?.test(line))
        .map(signatureOf)
        .sort()
        .join("\n");
    return declared(before) !== declared(after);
  });
}
