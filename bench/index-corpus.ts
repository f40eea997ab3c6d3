import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pullwright } from "../test/support/command-line.js";

export { rgPath as RIPGREP } from "@vscode/ripgrep";

const KEPT = join(tmpdir(), "pullwright-bench-index");
const KERNEL_ARCHIVE = "/usr/src/linux-source-6.1.tar.xz";

/** A folder that is made once and kept between runs. */
export async function kept(name: string, make: (folder: string) => unknown): Promise<string> {
  const folder = join(KEPT, name);
  if (existsSync(`${folder}.ready`)) return folder;
  console.error(`Making ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await make(folder);
  writeFileSync(`${folder}.ready`, "");
  return folder;
}

/** Installs the Debian package unless `file` is there, and gives `file`. */
export function fromDebian(name: string, file: string): string {
  if (existsSync(file)) return file;
  const [program, ...before] = process.getuid?.() === 0 ? ["apt-get"] : ["sudo", "apt-get"];
  for (const args of [["update"], ["install", "--yes", "--no-install-recommends", name]]) {
    execFileSync(program as string, [...before, ...args], { stdio: ["inherit", 2, 2] });
  }
  return file;
}

/** Linux 6.1 as a repository of one commit, with its files checked out. */
export function kernel(): Promise<string> {
  return kept("kernel", (cwd) => {
    const git = (...args: string[]) => execFileSync("git", args, { cwd });
    execFileSync("tar", ["-xf", fromDebian("linux-source-6.1", KERNEL_ARCHIVE), "--strip-components=1"], { cwd });
    git("init", "--quiet", "--initial-branch=main");
    // Every blob then goes straight into one pack.
    git("-c", "core.bigFileThreshold=1", "-c", "core.compression=1", "add", "--all", "--force");
    git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qm", "Linux 6.1");
  });
}

/** A state folder in which the kernel's words are indexed. */
export async function warmHome(): Promise<string> {
  const home = join(KEPT, "home");
  const { code, stderr } = await pullwright(["index", "--no-symbols"], { home, cwd: await kernel() });
  if (code !== 0) throw new Error(stderr);
  return home;
}
