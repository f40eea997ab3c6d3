import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { errorCode } from "../../../src/domain/errors.js";
import type { Launch } from "../../support/command-line.js";
import { removeFolder, writeFiles } from "../../support/folders.js";

/** One folder for each release, which is never changed. */
export const STATES = fileURLToPath(new URL("../states/", import.meta.url));

/** Runs name their repository by its path, and the audit chain covers that. So states are written and read here. */
export const STAGE = "/tmp/pullwright-release";
export const HOME = join(STAGE, "home");

/** Makes the same made-up person the user on every machine. */
const AS_DANA = `
import os from "node:os";
import { syncBuiltinESMExports } from "node:module";
os.userInfo = () => ({ username: "dana", uid: process.getuid(), gid: process.getgid(), homedir: os.homedir() });
syncBuiltinESMExports();`;

export const onStage = (variables: Launch["variables"] = {}): Launch => ({
  home: HOME,
  cwd: STAGE,
  variables,
  nodeOptions: ["--import", `data:text/javascript,${encodeURIComponent(AS_DANA)}`],
});

/** Waits for any other user of the stage, and empties it. Gives the function that leaves it. */
export async function takeStage(): Promise<() => void> {
  // The kernel frees an abstract socket's name however its holder ends.
  const lock = createServer().unref();
  for (let isHeld = false; !isHeld; ) {
    try {
      await once(lock.listen(`\0${STAGE}`), "listening");
      isHeld = true;
    } catch (error) {
      if (errorCode(error) !== "EADDRINUSE") throw error;
      await sleep(200);
    }
  }
  if (existsSync(STAGE)) removeFolder(STAGE);
  mkdirSync(STAGE, { mode: 0o700 });
  return () => {
    removeFolder(STAGE);
    lock.close();
  };
}

/** Puts a release's files back where it had them, and rebuilds its repositories. */
export function setStage(release: string): void {
  for (const name of readdirSync(join(STATES, release))) {
    const file = join(STATES, release, name);
    const plain = name.replace(/\.(gz|bundle)$/, "");
    const path = ["pullwright.db", "config.yml"].includes(plain) ? join("home", plain) : plain;
    if (name.endsWith(".bundle")) unbundle(file, join(STAGE, path));
    else writeFiles(STAGE, { [path]: name.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file) });
  }
}

function unbundle(bundle: string, folder: string): void {
  execFileSync("git", ["init", "--quiet", "--initial-branch", "main", folder]);
  execFileSync("git", ["-C", folder, "fetch", "--quiet", "--update-head-ok", bundle, "refs/heads/*:refs/heads/*"]);
  execFileSync("git", ["-C", folder, "reset", "--quiet", "--hard"]);
}
