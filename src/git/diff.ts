import type { DiffEntry, FileChange } from "../domain/change.js";
import { PullwrightError } from "../domain/errors.js";
import { isTreePath } from "../domain/git-path.js";
import { objectId } from "./layout.js";
import type { Mirror } from "./mirror.js";
import type { ObjectReader } from "./object-reader.js";
import { typesOf } from "./packs.js";
import { fileMode, nulSeparated, unsafePath } from "./tree-format.js";

const STATUSES: Readonly<Record<string, DiffEntry["status"]>> = { A: "added", D: "deleted", R: "renamed" };

interface RawChange extends Pick<DiffEntry, "path" | "status" | "oldPath"> {
  readonly mode: string;
  readonly id: string;
  /** Both sides, less submodules and absent sides. */
  readonly blobs: readonly string[];
}

function diffTree(mirror: Mirror, from: string, to: string, options: readonly string[], paths: readonly string[] = []) {
  const args = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv", ...options, objectId(from), objectId(to)];
  // Git looks for a path's exclusion only where pathspecs are not literal.
  return mirror.git.with({ variables: { GIT_LITERAL_PATHSPECS: "0" } }).bytes([...args, "--", ...paths]);
}

const reversed = ([oldMode, mode, oldId, id, letter]: readonly string[]) => [
  ...[mode, oldMode, id, oldId],
  letter === "A" ? "D" : letter === "D" ? "A" : letter,
];

/** Parses `--raw -z`, and `--numstat` after it. */
export function parseRawDiff(output: Buffer, backwards = false): { changes: RawChange[]; counts: string[][] } {
  const changes: RawChange[] = [];
  const counts: string[][] = [];
  const fields = nulSeparated(output);
  const next = () => fields.next().value ?? "";
  for (let field = next(); field; field = next()) {
    if (!field.startsWith(":")) {
      counts.push(field.split("\t", 2));
      // The counts of a rename are followed by its two paths.
      if (changes[counts.length - 1]?.oldPath !== undefined) {
        next();
        next();
      }
      continue;
    }
    const given = field.slice(1).split(" ");
    const [oldMode, mode = "", oldId = "", id = "", letter = ""] = backwards ? reversed(given) : given;
    const status = STATUSES[letter.charAt(0)] ?? "modified";
    const blobs = [oldMode === "160000" ? "" : oldId, mode === "160000" ? "" : id].filter((blob) => /[^0]/.test(blob));
    changes.push({ status, ...(status === "renamed" && { oldPath: next() }), path: next(), mode, id, blobs });
  }
  return { changes, counts };
}

/** A run asks for the same few again and again. */
function rawDiff(mirror: Mirror, from: string, to: string, options: readonly string[]): Promise<Buffer> {
  return mirror.diffs.obtain([from, to, ...options].join(" "), () => diffTree(mirror, from, to, options));
}

export async function rawChanges(mirror: Mirror, from: string, to: string): Promise<RawChange[]> {
  // With no renames, one listing serves both directions.
  const [first, second] = from < to ? [from, to] : [to, from];
  const output = await rawDiff(mirror, first, second, ["--raw", "-z", "--no-renames"]);
  return parseRawDiff(output, first !== from).changes;
}

/** Git gives up at the first blob that it lacks, so the diff is then made again without those files. */
async function diffOfPresent(mirror: Mirror, from: string, to: string, options: readonly string[]) {
  try {
    return { output: await (options.includes("--raw") ? rawDiff : diffTree)(mirror, from, to, options), absent: [] };
  } catch (error) {
    const changes = await rawChanges(mirror, from, to);
    const present = await typesOf(
      mirror.git,
      changes.flatMap(({ blobs }) => blobs),
    );
    const absent = changes.filter(({ blobs }) => blobs.some((blob) => !present.has(blob)));
    if (absent.length === 0) throw error;
    const exclusions = absent.map(({ path }) => `:(exclude,literal)${path}`);
    return { output: await diffTree(mirror, from, to, options, exclusions), absent };
  }
}

export async function diffEntries(mirror: Mirror, from: string, to: string): Promise<DiffEntry[]> {
  const { output, absent } = await diffOfPresent(mirror, from, to, ["--raw", "--numstat", "-z", "--find-renames"]);
  const { changes, counts } = parseRawDiff(output);
  return [...changes, ...absent].map(({ path, status, oldPath }, index) => {
    const [added = "-", removed = "-"] = counts[index] ?? [];
    const lines = { addedLines: Number(added) || 0, removedLines: Number(removed) || 0 };
    return { path, status, ...(oldPath !== undefined && { oldPath }), ...lines, binary: added === "-" };
  });
}

export async function diffText(mirror: Mirror, from: string, to: string, ignoreWhitespace: boolean): Promise<string> {
  const options = ["--patch", "--find-renames", ...(ignoreWhitespace ? ["--ignore-all-space"] : [])];
  const { output, absent } = await diffOfPresent(mirror, from, to, options);
  const notes = absent.map(
    ({ path }) => `diff --git a/${path} b/${path}\nBinary files a/${path} and b/${path} differ\n`,
  );
  return output.toString() + notes.join("");
}

/** A patch that `git apply` takes, binary files included. */
export function exactPatch(mirror: Mirror, from: string, to: string): Promise<Buffer> {
  return diffTree(mirror, from, to, ["--patch", "--binary", "--full-index", "--no-renames"]);
}

export function withContent(objects: ObjectReader, changes: readonly RawChange[]): Promise<FileChange[]> {
  const load = async ({ path, status, mode, id }: RawChange): Promise<FileChange> => {
    if (!isTreePath(path)) throw unsafePath(path);
    if (status === "deleted") return { path, deleted: true };
    const content = mode === "160000" ? Buffer.from(id) : (await objects.read(id))?.content;
    if (content) return { path, mode: fileMode(mode), content };
    throw new PullwrightError("git", `The repository lacks the content of ${path}.`, "Use a full clone.");
  };
  return Promise.all(changes.map(load));
}
