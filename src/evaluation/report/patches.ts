import { parsePatch } from "diff";

/** The lines of one file that a diff shows, as they were and as they are. */
export interface ShownFile {
  readonly path: string;
  readonly before: readonly string[];
  readonly after: readonly string[];
}

/** Undefined for a diff that was cut short. */
export function shownFiles(diff: string, counts: (path: string) => boolean): ShownFile[] | undefined {
  let patches: ReturnType<typeof parsePatch>;
  try {
    patches = parsePatch(diff);
  } catch {
    return undefined;
  }
  return patches.flatMap(({ oldFileName = "", newFileName = "", hunks }) => {
    const path = (newFileName === "/dev/null" ? oldFileName : newFileName).replace(/^[ab]\//, "");
    const lines = hunks.flatMap((hunk) => hunk.lines);
    const side = (sign: string) => lines.flatMap((line) => (line[0] === sign || line[0] === " " ? line.slice(1) : []));
    return counts(path) ? { path, before: side("-"), after: side("+") } : [];
  });
}
