import type { Project } from "../toolchains/project.js";
import type { Codebase } from "./codebase.js";
import { termsOf } from "./index/terms.js";
import { collect } from "./symbols/candidates.js";

const MOST_WORDS = 200;
const MOST_FILES = 40;

/** The words of `text`, in lower case, that a source file defines as a function or a type, in any case. */
export async function definedNames({ files, symbols }: Codebase, text: string, project: Pick<Project, "roleOf">) {
  const names = new Set<string>();
  for (const word of [...new Set(termsOf(text))].slice(0, MOST_WORDS)) {
    const accept = (path: string) => project.roleOf(path) === "source";
    const paths = files.rank(new Map([[word, 1]]), { limit: MOST_FILES, accept }).map(({ path }) => path);
    const { items } = await collect(paths, { items: 1, files: MOST_FILES }, async (path) =>
      (await symbols.outline(path)).filter(({ name, kind }) => kind !== "constant" && name.toLowerCase() === word),
    );
    if (items.length > 0) names.add(word);
  }
  return names;
}
