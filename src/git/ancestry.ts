import { pathFromBytes } from "../domain/git-path.js";
import type { Ancestor, BlamedRange, CommitWithPaths } from "../ports/git.js";
import { asLines, objectId } from "./layout.js";
import { LOG_FORMAT, parseLogged } from "./log.js";
import type { Mirror } from "./mirror.js";

const BLAME_DEADLINE_MS = 60_000;

export async function ancestors(mirror: Mirror, commit: string, limit: number): Promise<Ancestor[]> {
  const lines = await mirror.git.lines(["rev-list", "--parents", `--max-count=${limit}`, objectId(commit), "--"]);
  return lines.map((line) => ({ id: line.slice(0, commit.length), isRoot: line.length === commit.length }));
}

export async function describeCommits(mirror: Mirror, ids: readonly string[]): Promise<CommitWithPaths[]> {
  if (ids.length === 0) return [];
  // No path is empty, so an empty field starts a commit. Without renames, git reads no blob.
  const log = ["log", "--no-walk=unsorted", "--stdin", "-z", `--format=%x00${LOG_FORMAT}`];
  const input = asLines(ids.map(objectId));
  const withPaths = await mirror.git.attempt([...log, "--name-only", "--no-renames", "--root"], input);
  const output = withPaths.ok ? withPaths.output : await mirror.git.bytes(log, input);
  const commits: CommitWithPaths[] = [];
  for (let at = 0; at < output.length; ) {
    let end = output.indexOf(0, at + 1);
    const logged = parseLogged(output.toString("utf8", at + 1, end));
    const paths: string[] = [];
    for (at = end + 1; at < output.length && output[at] !== 0; at = end + 1) {
      end = output.indexOf(0, at);
      // A newline stands before the first path.
      paths.push(pathFromBytes(output.subarray(paths.length === 0 ? at + 1 : at, end)));
    }
    commits.push(withPaths.ok ? { ...logged, paths } : logged);
  }
  return commits;
}

export async function blame(mirror: Mirror, commit: string, path: string, line: number, endLine: number) {
  const options = ["--incremental", "--no-textconv", "-w", `-L${line},${endLine}`];
  const answer = await mirror.git.within(BLAME_DEADLINE_MS).ask(["blame", ...options, objectId(commit), "--", path]);
  const ranges = Array.from(
    (answer ?? "").matchAll(/^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$/gm),
    ([, id = "", first, count]): BlamedRange => ({
      line: Number(first),
      endLine: Number(first) + Number(count) - 1,
      commit: id,
    }),
  );
  return ranges.sort((first, second) => first.line - second.line);
}
