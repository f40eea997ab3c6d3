import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { PullwrightError } from "../domain/errors.js";
import { MAKE_ROOM, SAYS_DISK_IS_FULL } from "../domain/machine-faults.js";

const SAYS_DAMAGED = /is corrupt|is empty|too small|too short|does not match index|hash mismatch/;

export const damagedMirror = (folder: string, detail: string): PullwrightError =>
  new PullwrightError(
    "git",
    `The mirror ${dirname(folder)} is damaged. ${detail}`,
    "Delete that folder while nothing runs. It is a cache, and is made again.",
  );

/** `message` is what a failed git said. Git may also be reading the user's own objects, which are no cache. */
export function gitFailure(mirror: string | undefined, message: string): PullwrightError {
  const isDamaged = mirror && message.includes(join(mirror, "objects")) && SAYS_DAMAGED.test(message);
  return isDamaged ? damagedMirror(mirror, message) : new PullwrightError("git", message);
}

/** The error for a git that ran out of room on this machine, once the pack that it left half written is gone. */
export function afterFullDisk(mirror: string | undefined, message: string): PullwrightError | undefined {
  const isOwn = (line: string) => /^(fatal|error): (?!remote)/.test(line);
  if (!message.split("\n").some((line) => isOwn(line) && SAYS_DISK_IS_FULL.test(line))) return undefined;
  if (mirror) removeDraftPacks(join(mirror, "objects/pack"));
  return new PullwrightError("store", `git found the disk full: ${message}`, MAKE_ROOM);
}

/** One may be another process's, which then fails as it would have on this disk anyway. */
function removeDraftPacks(folder: string): void {
  try {
    for (const name of readdirSync(folder)) if (name.startsWith("tmp_")) rmSync(join(folder, name), { force: true });
  } catch {
    // The mirror's sweep takes what is left.
  }
}
