import { execFile } from "node:child_process";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { shellQuote } from "../domain/text.js";

export const makeTemporaryFolder = async (parent = tmpdir()): Promise<string> =>
  realpath(await mkdtemp(join(parent, "pullwright-")));

/** Shell code that removes a folder, even if a command or an overlay left parts of it unreadable. */
export function removalOf(folder: string): string {
  const path = shellQuote(folder);
  return `rm -rf ${path} 2>/dev/null || { chmod -R u+rwX ${path}; rm -rf ${path}; }`;
}

export async function withTemporaryFolder<T>(use: (folder: string) => Promise<T>, parent?: string): Promise<T> {
  const folder = await makeTemporaryFolder(parent);
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true }).catch(() => promisify(execFile)("/bin/sh", ["-c", removalOf(folder)]));
  }
}
