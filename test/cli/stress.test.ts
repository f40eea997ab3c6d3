import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { mainFile, pullwright } from "../support/command-line.js";
import { temporaryFolder } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { SHELL_PROJECT } from "../support/shell-project.js";

/** Runs a script with a state folder on a disk of 40 MB. Gives what it wrote to standard output and error. */
async function onSmallDisk(cwd: string, script: string): Promise<string> {
  const home = temporaryFolder();
  const disk = ["--dev-bind", "/", "/", "--size", String(40 * 2 ** 20), "--tmpfs", home];
  const prelude = `exec 2>&1; pullwright() { "$NODE" "$MAIN" "$@"; echo "exit $?"; }`;
  const env = { ...process.env, PULLWRIGHT_HOME: home, NODE: process.execPath, MAIN: mainFile() };
  return (await promisify(execFile)("bwrap", [...disk, "sh", "-c", `${prelude}\n${script}`], { cwd, env })).stdout;
}

test("a test that fails for want of room proves nothing, and clean works on a full disk", async () => {
  const { folder, first, commit } = createRepository(SHELL_PROJECT);
  // It needs room only before the fix.
  const hungry = "grep -q 'a + b' src/add.js || { head -c 50M /dev/zero >big; code=$?; rm big; exit $code; }\n";
  commit({ "src/add.js": "export const add = (a, b) => a + b;\n", "test/sum.test.js": hungry });

  const output = await onSmallDisk(
    folder,
    `pullwright verify --base ${first} --head HEAD
    pullwright index >/dev/null 2>&1
    cat /dev/zero >"$PULLWRIGHT_HOME/other" 2>/dev/null
    pullwright clean --older-than 0`,
  );
  expect(output).toMatch(
    /error: The disk that holds .*\n.*pullwright clean.*\nexit 1\nRemoved \d+ folders?\..*\nexit 0\n$/,
  );
});

test("a history that does not fit leaves the disk as it was", async () => {
  const { folder } = createRepository({ "noise.bin": randomBytes(3 * 2 ** 20) });
  const output = await onSmallDisk(
    folder,
    `head -c 38M /dev/zero >"$PULLWRIGHT_HOME/other"
    pullwright index
    find "$PULLWRIGHT_HOME" -name 'tmp_*'`,
  );
  expect(output).toMatch(/error: git found the disk full.*\n.*pullwright clean.*\nexit 1\n$/);
});

test("lost output fails a command, and a lost log does not", async () => {
  const { folder } = createRepository(SHELL_PROJECT);
  const output = await onSmallDisk(
    folder,
    `"$NODE" "$MAIN" runs list >/dev/full; echo "exit $?"
    pullwright verify --base HEAD --head no-such-ref 2>/dev/full`,
  );
  expect(output).toMatch(/^error: The output was lost: ENOSPC.*\n.*\nexit 1\nexit 2\n$/);
});

test("init outside a repository writes the operator's file alone", async () => {
  const [home, cwd] = [temporaryFolder(), temporaryFolder()];
  expect(await pullwright(["init"], { home, cwd })).toMatchObject({ code: 0 });
  expect(readFileSync(join(home, "config.yml"), "utf8")).toContain("Pullwright's settings");
  expect(readdirSync(cwd)).toEqual([]);
});
