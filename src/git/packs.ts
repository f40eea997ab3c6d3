import { asLines } from "./layout.js";
import type { GitRunner } from "./runner.js";

/** Keeps the deltas that exist and looks for no more, which makes packing little more than copying. */
const packCommand = (prefix: string): string[] => [
  "pack-objects",
  "--quiet",
  "--non-empty",
  "--delta-base-offset",
  "--window=0",
  "--compression=1",
  prefix,
];

/** Packs what `wanted` reaches and `known` does not. Unlike a fetch, it passes over what a partial clone lacks. */
export function packHistory(git: GitRunner, wanted: readonly string[], known: readonly string[], prefix: string) {
  const list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin"];
  return git.pipe(list, asLines([...wanted, ...known.map((id) => `^${id}`)]), packCommand(prefix));
}

/** Those of `ids` that git has. */
export async function describeObjects(git: GitRunner, ids: readonly string[]) {
  const lines = ids.length === 0 ? [] : await git.lines(["cat-file", "--batch-check", "--buffer"], asLines(ids));
  const found = lines.map((line) => line.split(" ")).filter((fields) => fields.length === 3);
  return new Map(found.map(([id = "", type = "", size]) => [id, { type, size: Number(size) }]));
}

/** Those of `ids` that git has, with their types. */
export async function typesOf(git: GitRunner, ids: readonly string[]): Promise<Map<string, string>> {
  return new Map(Array.from(await describeObjects(git, ids), ([id, { type }]) => [id, type]));
}
