import { join } from "node:path";
import type { FileChange } from "../domain/change.js";
import { PullwrightError } from "../domain/errors.js";
import { pathToBytes } from "../domain/git-path.js";
import type { WorkingTree } from "../ports/git.js";
import { borrowing } from "./contexts.js";
import { exactPatch, parseRawDiff, rawChanges, withContent } from "./diff.js";
import type { LocalPlace } from "./local-place.js";
import type { Mirror } from "./mirror.js";
import { ObjectReader } from "./object-reader.js";
import type { GitRunner, Setting } from "./runner.js";
import { nulSeparated } from "./tree-format.js";

interface Unfiltered {
  readonly git: GitRunner;
  /** The filters that the user has set up, and that `git` does not run. */
  readonly filters: ReadonlySet<string>;
}

const APPLY = ["apply", "--whitespace=nowarn", "--no-ignore-whitespace"];

export function createWorkingTree(place: LocalPlace, mirror: Mirror): WorkingTree {
  return {
    dirtyPaths: async () => dirtyPaths((await withoutFilters(place.git)).git),

    async uncommittedChanges() {
      const unfiltered = await withoutFilters(place.git);
      const paths = await dirtyPaths(unfiltered.git);
      if (paths.length === 0) return [];
      await refuseFiltered(unfiltered, paths, "Commit it first.");
      return mirror.withScratch((scratch) => stage(unfiltered.git, place, paths, scratch));
    },

    async apply(from, to, earlier = []) {
      const paths = (await rawChanges(mirror, from, to)).map(({ path }) => path);
      if (paths.length === 0) return from;
      const unfiltered = await withoutFilters(place.git);
      await refuseFiltered(unfiltered, paths, "Merge the run's branch instead.");
      const attempt = async (start: string, end: string, ...options: string[]) =>
        unfiltered.git.attempt([...APPLY, ...options], await exactPatch(mirror, start, end));
      const { ok, message } = await attempt(from, to);
      if (ok) return from;
      for (const version of [to, ...earlier]) {
        if (!(await attempt(from, version, "--check", "--reverse")).ok) continue;
        const rest = (await rawChanges(mirror, version, to)).map(({ path }) => path);
        await refuseFiltered(unfiltered, rest, "Merge the run's branch instead.");
        if (rest.length === 0 || (await attempt(version, to)).ok) return version;
      }
      const sparse = (await place.git.ask(["config", "--type=bool", "core.sparseCheckout"])) === "true";
      const cure = sparse
        ? "This is a sparse checkout: add the missing files with git sparse-checkout add, or merge the run's branch."
        : "Commit or stash your own changes to those files, or merge the run's branch.";
      throw new PullwrightError("git", `The change does not apply, so no file was touched:\n${message}`, cure);
    },
  };
}

async function withoutFilters(git: GitRunner): Promise<Unfiltered> {
  const keys = (await git.ask(["config", "--name-only", "--get-regexp", "^filter\\."])) ?? "";
  const filters = new Set(Array.from(keys.matchAll(/^filter\.(.+)\.\w+$/gm), ([, name = ""]) => name));
  const settings = [...filters].flatMap((name) =>
    ["clean", "smudge", "process", "required"].map((key): Setting => [`filter.${name}.${key}`, ""]),
  );
  return { git: git.with({ settings }), filters };
}

const asPathList = (paths: readonly string[]): Buffer => Buffer.concat(paths.map((path) => pathToBytes(`${path}\0`)));

/** Without its filter, an encrypted file would be committed in the clear, and an LFS file in full. */
async function refuseFiltered({ git, filters }: Unfiltered, paths: readonly string[], cure: string): Promise<void> {
  if (filters.size === 0) return;
  const fields = [...nulSeparated(await git.bytes(["check-attr", "-z", "--stdin", "filter"], asPathList(paths)))];
  for (const [index, path] of paths.entries()) {
    const filter = fields[3 * index + 2] ?? "";
    if (!filters.has(filter)) continue;
    throw new PullwrightError("git", `${path} needs the git filter ${filter}, and Pullwright runs no filters.`, cure);
  }
}

async function dirtyPaths(git: GitRunner): Promise<string[]> {
  const status = ["status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"];
  const paths = Array.from(nulSeparated(await git.bytes(status)), (record) => record.slice(3));
  // Only a repository nested in this one is listed as a folder.
  return [...new Set(paths)].filter((path) => !path.endsWith("/")).sort();
}

/** Has git convert the files as for a commit, but into an index and an object folder in `scratch`. */
async function stage(user: GitRunner, place: LocalPlace, paths: string[], scratch: string): Promise<FileChange[]> {
  const git = borrowing(user, join(place.commonFolder, "objects")).with({
    variables: { GIT_INDEX_FILE: join(scratch, "index"), GIT_OBJECT_DIRECTORY: scratch },
    settings: ["core.splitIndex", "core.sparseCheckout", "index.sparse", "core.safecrlf"].map((key) => [key, "false"]),
  });
  await git.bytes(["read-tree", "HEAD"]);
  await git.bytes(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], asPathList(paths));
  const diff = await git.bytes(["diff-index", "--cached", "--raw", "-z", "--no-renames", "HEAD", "--"]);
  const objects = new ObjectReader(git);
  return withContent(objects, parseRawDiff(diff).changes).finally(() => objects.close());
}
