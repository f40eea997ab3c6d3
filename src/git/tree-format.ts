import type { FileMode } from "../domain/change.js";
import { PullwrightError } from "../domain/errors.js";
import { pathFromBytes, pathToBytes } from "../domain/git-path.js";
import type { Mirror } from "./mirror.js";

export const FOLDER_MODE = "40000";

export interface TreeItem {
  /** As stored, which in old repositories may be `100664` or `040000`. */
  readonly mode: string;
  readonly id: string;
}

export const isFolder = (item: TreeItem): boolean => Number(item.mode) === Number(FOLDER_MODE);

export function fileMode(stored: string): FileMode {
  if (stored === "100644") return "100644";
  if (stored === "120000" || stored === "160000") return stored;
  return Number.parseInt(stored, 8) & 0o100 ? "100755" : "100644";
}

/** The items of one tree object, by name. */
export async function readFolder(mirror: Mirror, id: string): Promise<Map<string, TreeItem>> {
  const content = (await mirror.objects.read(id))?.content;
  if (!content) throw new PullwrightError("git", `The repository lacks the tree ${id}.`, "Use a full clone.");
  const idLength = id.length / 2;
  const items = new Map<string, TreeItem>();
  for (let offset = 0; offset < content.length; ) {
    const space = content.indexOf(0x20, offset);
    const end = content.indexOf(0, offset);
    if (space < 0 || end < space) throw new PullwrightError("git", `The tree ${id} is malformed.`);
    const item = {
      mode: content.toString("latin1", offset, space),
      id: content.toString("hex", end + 1, end + 1 + idLength),
    };
    items.set(pathFromBytes(content.subarray(space + 1, end)), item);
    offset = end + 1 + idLength;
  }
  return items;
}

export function writeFolder(mirror: Mirror, items: ReadonlyMap<string, TreeItem>): Promise<string> {
  // Git sorts a folder as if its name ended in a slash.
  const records = Array.from(items, ([name, item]) => ({
    order: pathToBytes(isFolder(item) ? `${name}/` : name),
    bytes: Buffer.concat([pathToBytes(`${item.mode} ${name}\0`), Buffer.from(item.id, "hex")]),
  }));
  records.sort((first, second) => Buffer.compare(first.order, second.order));
  return mirror.write("tree", Buffer.concat(records.map(({ bytes }) => bytes)));
}

/** The fields of git's `-z` output. */
export function* nulSeparated(output: Buffer): Generator<string, undefined> {
  for (let start = 0, end = output.indexOf(0); end >= 0; start = end + 1, end = output.indexOf(0, start)) {
    yield pathFromBytes(output.subarray(start, end));
  }
}

export function unsafePath(path: string): PullwrightError {
  return new PullwrightError(
    "git",
    `The path ${JSON.stringify(path)} is unsafe: it leaves the tree, lies in .git or is listed twice.`,
    "Remove it from the commit; git itself would not check it out.",
  );
}
