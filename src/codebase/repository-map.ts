import { parentOf } from "../domain/git-path.js";
import { oneLine, plural } from "../domain/text.js";
import type { WorkingSet } from "../domain/working-set.js";

/** Of one folder, at most this many files and this many folders are named. */
const LISTED = 24;
const DEEPEST = 6;
const OF_LITTLE_INTEREST = /^(?:\..*|node_modules|vendor|third_party|dist|build|__snapshots__|fixtures|testdata)$/;

interface Folder {
  readonly path: string;
  readonly depth: number;
  readonly folders: Map<string, Folder>;
  /** The first few of `ownFiles`. */
  readonly names: string[];
  ownFiles: number;
  allFiles: number;
}

type Focus = Pick<WorkingSet, "files" | "outlines">;

/**
 * One line a folder, in at most `length` characters. Up to half goes to the key definitions and the folders of the files
 * in focus. Then shallow folders come first, and of those the largest.
 */
export function repositoryMap(paths: Iterable<string>, length: number, focus?: Focus): string {
  const near = new Set(focus?.files.map(({ path }) => (parentOf(path) ? `${parentOf(path)}/` : "")));
  const { root, folders } = countFiles(paths, near);
  const lines = new Map<string, string>();
  let room = length;
  const add = (key: string, text: string, reserve = 0): boolean => {
    if (lines.has(key)) return true;
    const line = oneLine(text, Math.ceil(length / 4));
    if (line.length >= room - reserve) return false;
    room -= line.length + 1;
    lines.set(key, line);
    return true;
  };
  for (const { path, definitions } of focus?.outlines ?? []) {
    add(path, `${path}: ${definitions.map(({ name, line }) => `${name}:${line}`).join(" ")}`, length / 2);
  }
  for (const folder of [...near].flatMap((path) => folders.get(path) ?? [])) {
    add(folder.path, describe(folder, largestChildren(folder)), length / 2);
  }
  for (let level = [root]; level.length > 0; ) {
    level = level.sort(largestFirst).flatMap((folder) => {
      const children = largestChildren(folder);
      if (!add(folder.path, describe(folder, children))) return [];
      return children.flatMap(([name, child]) => (isWorthOpening(name, child) ? child : []));
    });
  }
  return [...lines.keys()]
    .sort()
    .map((path) => lines.get(path))
    .join("\n");
}

const largestFirst = (a: Folder, b: Folder): number => b.allFiles - a.allFiles;
const largestChildren = ({ folders }: Folder) =>
  [...folders].sort(([, a], [, b]) => largestFirst(a, b)).slice(0, LISTED);
const isWorthOpening = (name: string, folder: Folder) => folder.depth < DEEPEST && !OF_LITTLE_INTEREST.test(name);

function newFolder(path: string, depth: number): Folder {
  return { path, depth, folders: new Map(), names: [], ownFiles: 0, allFiles: 0 };
}

/** Paths come folder by folder, so most cost one comparison. `folders` holds those in `wanted`. */
function countFiles(paths: Iterable<string>, wanted: ReadonlySet<string>) {
  const root = newFolder("", 0);
  const folders = new Map<string, Folder>();
  let [line, folder] = [[root], root];
  for (const path of paths) {
    const start = path.lastIndexOf("/") + 1;
    if (start !== folder.path.length || !path.startsWith(folder.path)) {
      line = line.filter((outer) => path.startsWith(outer.path));
      for (folder = line.at(-1) ?? root; folder.path.length < start; line.push(folder)) {
        const end = path.indexOf("/", folder.path.length);
        const name = path.slice(folder.path.length, end);
        const child = folder.folders.get(name) ?? newFolder(path.slice(0, end + 1), folder.depth + 1);
        folder.folders.set(name, child);
        folder = child;
      }
    }
    for (const outer of line) outer.allFiles++;
    if (folder.ownFiles === 0 && wanted.has(folder.path)) folders.set(folder.path, folder);
    if (folder.ownFiles++ < LISTED) folder.names.push(path.slice(start));
  }
  return { root, folders };
}

function describe(folder: Folder, children: readonly (readonly [string, Folder])[]): string {
  const more = (count: number, noun: string) => (count > LISTED ? [`+${plural(count - LISTED, noun)}`] : []);
  return [
    `${folder.path || "./"}:`,
    ...children.map(([name, child]) => `${name}/(${child.allFiles})`).sort(),
    ...more(folder.folders.size, "folder"),
    ...folder.names,
    ...more(folder.ownFiles, "file"),
  ].join(" ");
}
