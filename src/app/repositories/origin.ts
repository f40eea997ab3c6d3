import { execFile } from "node:child_process";
import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { PullwrightError } from "../../domain/errors.js";

const isUrl = (location: string): boolean => /^[^/]+:/.test(location);
export const absoluteLocation = (location: string, from = "."): string =>
  isUrl(location) ? location : resolve(from, location);
const withoutLogin = (url: string): string =>
  url.replace(/^(https?:\/\/)[^/]*@/i, "$1").replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@");

/** How others know a repository: a checkout by its `origin` or else its root, and a URL without its password. */
export async function originOf(location: string): Promise<string> {
  if (!(await stat(location).catch(() => undefined))?.isDirectory()) {
    return isUrl(location) ? withoutLogin(location) : resolve(location);
  }
  const ask = (...args: string[]): Promise<string | undefined> =>
    promisify(execFile)("git", ["-C", location, ...args]).then(
      ({ stdout }) => stdout.trim(),
      () => undefined,
    );
  const root = (await ask("rev-parse", "--show-toplevel")) ?? (await ask("rev-parse", "--absolute-git-dir"));
  if (!root) {
    const cure = "Run this in a checkout, or give the repository's URL with --repo.";
    throw new PullwrightError("usage", `${await realpath(location)} is not a git repository.`, cure);
  }
  const origin = await ask("remote", "get-url", "origin");
  if (!origin) return root;
  return isUrl(origin) ? withoutLogin(origin) : resolve(root, origin);
}
