import { errorCode, PullwrightError } from "./errors.js";

export const MAKE_ROOM =
  "Free some room, for example with `pullwright clean --older-than 0`, then repeat the command. Recorded work is kept.";

/** How the C library, Node and git word a full disk. */
export const SAYS_DISK_IS_FULL = /no space left on device|disk quota exceeded|out of diskspace|\bENOSPC\b/i;

export const CHECK_RIGHTS =
  "Let this user read and write it. A command that ran under sudo may have left root's files in the state folder.";

const CURES: Readonly<Record<string, string>> = {
  ENOSPC: MAKE_ROOM,
  EDQUOT: MAKE_ROOM,
  EROFS: "Mount that file system for writing, or set PULLWRIGHT_HOME to another folder.",
  EIO: "Check the disk, then repeat the command. Recorded work is kept.",
  EMFILE: "Raise the limit on open files (`ulimit -n`), then repeat the command. Recorded work is kept.",
  ENOMEM: "Free some memory, then repeat the command. Recorded work is kept.",
  EACCES: CHECK_RIGHTS,
};

/** Gives a system error that the operator can mend its cure. Any other error comes back as it is. */
export function withCure(error: unknown): unknown {
  const cure = CURES[errorCode(error) ?? ""];
  return cure ? new PullwrightError("store", (error as Error).message, cure, { cause: error }) : error;
}

/** A command in the sandbox can take rights away, but can mend none of the others. */
export const isMachineFault = (error: unknown): boolean => errorCode(error) !== "EACCES" && withCure(error) !== error;
