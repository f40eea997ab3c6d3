import { sum } from "../statistics/averages.js";
import type { ShownFile } from "./patches.js";

const TOKEN = /[\p{L}\p{N}_]+|\S/gu;

/** How many more or fewer times each pair of neighbouring tokens occurs in each file. */
function editsOf(files: readonly ShownFile[]): Map<string, number> {
  const edits = new Map<string, number>();
  const count = (path: string, lines: readonly string[], change: number): void => {
    const tokens = lines.join("\n").match(TOKEN) ?? [];
    for (const [index, token] of tokens.entries()) {
      const pair = `${path}\n${tokens[index - 1] ?? ""} ${token}`;
      edits.set(pair, (edits.get(pair) ?? 0) + change);
    }
  };
  for (const { path, before, after } of files) {
    count(path, before, -1);
    count(path, after, 1);
  }
  return edits;
}

/**
 * Dice's coefficient of two changes' edits: 1 for the same, 0 for nothing in common. Layout does not count, nor does
 * the rest of a changed line, which would make any two edits of it look alike.
 */
export function similarityOf(first: readonly ShownFile[], second: readonly ShownFile[]): number {
  const [ours, theirs] = [editsOf(first), editsOf(second)];
  const shared = [...ours].map(([pair, own]) => {
    const other = theirs.get(pair) ?? 0;
    return own * other > 0 ? Math.min(Math.abs(own), Math.abs(other)) : 0;
  });
  const all = sum([...ours.values(), ...theirs.values()].map(Math.abs));
  return all === 0 ? 0 : (2 * sum(shared)) / all;
}
