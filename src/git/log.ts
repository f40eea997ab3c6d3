import type { LoggedCommit, ParentedCommit } from "../ports/git.js";
import { objectId } from "./layout.js";
import type { Mirror } from "./mirror.js";

const MOST_COMMITS = 20_000;

export const LOG_FORMAT = "%H%n%an%n%ae%n%ct%n%B";

export function parseLogged(record: string): LoggedCommit {
  const [id = "", name = "", email = "", seconds = "", ...lines] = record.split("\n");
  return { id, author: { name, email }, at: Number(seconds) * 1000, message: lines.join("\n") };
}

export async function log(mirror: Mirror, from: string, to: string, everyParent: boolean): Promise<LoggedCommit[]> {
  const options = [
    "-z",
    `--format=${LOG_FORMAT}`,
    `--max-count=${MOST_COMMITS}`,
    ...(everyParent ? [] : ["--first-parent"]),
  ];
  const output = await mirror.git.bytes(["log", ...options, `${objectId(from)}..${objectId(to)}`, "--"]);
  return output.toString().split("\0").filter(Boolean).map(parseLogged);
}

export async function lineage(mirror: Mirror, commit: string, everyParent: boolean): Promise<ParentedCommit[]> {
  const options = ["-z", `--format=%P%n${LOG_FORMAT}`, `--max-count=${MOST_COMMITS}`];
  const line = everyParent ? [] : ["--first-parent"];
  const output = await mirror.git.bytes(["log", ...options, ...line, objectId(commit), "--"]);
  return output
    .toString()
    .split("\0")
    .filter(Boolean)
    .map((record) => {
      const end = record.indexOf("\n");
      return { ...parseLogged(record.slice(end + 1)), parents: record.slice(0, end).split(" ").filter(Boolean) };
    });
}
