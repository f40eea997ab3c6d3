import { realpath } from "node:fs/promises";
import { isAbsolute, join, sep } from "node:path";
import type { SandboxSettings } from "../../config/sandbox-settings.js";
import { PullwrightError } from "../../domain/errors.js";

/** Every sandbox but a container shows this folder of the machine's. */
const SYSTEM_FOLDER = "/usr";

const folderOf = async (path: string): Promise<string> => join(await realpath(path).catch(() => path), sep);

/** Throws if the sandbox would show all or part of one of `places`, which hold the answers. URLs are passed over. */
export async function checkOutOfReach({ kind, readablePaths }: SandboxSettings, places: readonly string[]) {
  const isContainer = kind === "docker" || kind === "podman";
  for (const shown of isContainer ? readablePaths : [...readablePaths, SYSTEM_FOLDER]) {
    for (const place of places.filter((each) => isAbsolute(each))) {
      const [open, secret] = [await folderOf(shown), await folderOf(place)];
      if (!secret.startsWith(open) && !open.startsWith(secret)) continue;
      throw new PullwrightError(
        "config",
        `The sandbox shows ${shown}, so the agent could read the person's fix or its tests in ${place}.`,
        shown === SYSTEM_FOLDER ? "Move that elsewhere." : "Move that elsewhere, or narrow sandbox.readablePaths.",
      );
    }
  }
}
