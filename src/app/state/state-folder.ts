import { constants, createReadStream } from "node:fs";
import { access, mkdir } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { MAX_SETTINGS_BYTES, readOperatorFile, type SettingsLayer } from "../../config/settings-files.js";
import { errorCode, explain, PullwrightError } from "../../domain/errors.js";
import type { Host } from "../../ports/host.js";

export async function openStateFolder({ variables, homeFolder }: Host): Promise<string> {
  const { PULLWRIGHT_HOME, XDG_STATE_HOME = "" } = variables;
  const states = isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homeFolder, ".local", "state");
  const home = PULLWRIGHT_HOME ? resolve(PULLWRIGHT_HOME) : join(states, "pullwright");
  try {
    // It holds source code and transcripts, which are nobody else's business.
    await mkdir(home, { recursive: true, mode: 0o700 });
    await access(home, constants.W_OK);
  } catch (error) {
    throw new PullwrightError(
      "config",
      `The state folder ${home} cannot be written: ${explain(error)}`,
      "Make it writable, or set PULLWRIGHT_HOME to another folder.",
    );
  }
  return home;
}

/** The default file may be absent; one that was named may not. */
export async function loadOperatorSettings(file: string, named: boolean): Promise<SettingsLayer> {
  let bytes: Buffer;
  try {
    // One byte past the limit is enough to refuse it.
    bytes = await buffer(createReadStream(file, { end: MAX_SETTINGS_BYTES }));
  } catch (error) {
    if (!named && errorCode(error) === "ENOENT") return {};
    const cure = "Check the path given with --config or PULLWRIGHT_CONFIG.";
    throw new PullwrightError("config", `The settings file ${file} cannot be read: ${explain(error)}`, cure);
  }
  return readOperatorFile(bytes, file);
}
