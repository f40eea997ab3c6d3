import picomatch from "picomatch";
import { decodeText } from "../domain/text.js";
import type { Tree } from "../ports/git.js";

/** The first that exists counts. */
const PLACES = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];
/** GitHub ignores a larger file. */
const MAX_BYTES = 3 * 1024 * 1024;
const SECTION = /^\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)(.*)$/;

interface Rule {
  readonly matches: (path: string) => boolean;
  readonly owners: readonly string[];
  readonly excludes: boolean;
}

/** The owners of `paths` by the CODEOWNERS file of `base`, as that file writes them. */
export async function ownersOf(base: Tree, paths: readonly string[]): Promise<string[]> {
  const files = await base.entries();
  const place = PLACES.find((path) => files.has(path));
  const bytes = place === undefined ? undefined : await base.read(place);
  return bytes && bytes.length <= MAX_BYTES ? matchOwners(decodeText(bytes), paths, place) : [];
}

/** The last matching rule of each section wins. GitHub's file is a single section. */
export function matchOwners(text: string, paths: readonly string[], place = ""): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  const isGitlabs = place.startsWith(".gitlab/") || lines.some((line) => SECTION.test(line));
  const owners = sectionsOf(lines, isGitlabs).flatMap((rules) =>
    paths.flatMap((path) => {
      const matching = rules.filter((rule) => rule.matches(path));
      return matching.some(({ excludes }) => excludes) ? [] : (matching.at(-1)?.owners ?? []);
    }),
  );
  return [...new Set(owners)];
}

function sectionsOf(lines: readonly string[], isGitlabs: boolean): Rule[][] {
  let current: Rule[] = [];
  let defaults: string[] = [];
  const sections = new Map([["", current]]);
  for (const line of lines) {
    const [, name, sectionOwners = ""] = SECTION.exec(line) ?? [];
    if (name !== undefined) {
      current = sections.get(name.toLowerCase()) ?? [];
      sections.set(name.toLowerCase(), current);
      defaults = ownersIn(sectionOwners);
    } else if (line !== "" && !line.startsWith("#")) {
      const [pattern = ""] = /^(?:\\.|\S)+/.exec(line) ?? [];
      const owners = ownersIn(line.slice(pattern.length));
      const excludes = pattern.startsWith("!");
      current.push({
        matches: matcherOf(pattern.slice(excludes ? 1 : 0), isGitlabs),
        owners: owners.length > 0 ? owners : defaults,
        excludes,
      });
    }
  }
  return [...sections.values()];
}

const ownersIn = (text: string): string[] =>
  (text.split("#")[0] ?? "").split(/\s+/).filter((word) => word.includes("@"));

/** As in .gitignore, except that `docs/*` stops at one level. On GitLab, only a leading slash ties it to the root. */
function matcherOf(pattern: string, isGitlabs: boolean): (path: string) => boolean {
  const bare =
    pattern
      .replace(/\\([ #])/g, "$1")
      .replace(/^\/|\/$/g, "")
      .replace(/[()]/g, "\\$&") || "**";
  const isRooted = isGitlabs ? pattern.startsWith("/") : pattern.slice(0, -1).includes("/");
  const rooted = isRooted ? bare : `**/${bare}`;
  const below = pattern.endsWith("/*") ? [] : [`${rooted}/**/*`];
  return picomatch(pattern.endsWith("/") ? below : [rooted, ...below], {
    dot: true,
    nobrace: true,
    noextglob: true,
    nonegate: true,
  });
}
