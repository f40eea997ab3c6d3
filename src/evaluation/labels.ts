import { languageOf } from "../codebase/symbols/languages/languages.js";

export { kindOf } from "../policy/admission/kind.js";

/** The language of most of the files. */
export function mainLanguage(paths: readonly string[]): string {
  const counts = new Map<string, number>();
  for (const path of paths) {
    const name = languageOf(path)?.name.replace("tsx", "typescript");
    if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].sort((first, second) => second[1] - first[1])[0]?.[0] ?? "unknown";
}
