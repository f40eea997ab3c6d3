import type { Settings } from "../../config/settings.js";
import {
  REPOSITORY_FILE,
  readRepositoryFile,
  resolveSettings,
  type SettingsLayer,
} from "../../config/settings-files.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Tree } from "../../ports/git.js";
import type { Services } from "../services.js";

/** The settings for work on `base`, whose own file is read from that commit and never from a change. */
export async function settingsAt(
  { operator }: Services,
  location: string,
  base: Tree,
  flags?: SettingsLayer,
  defaults?: SettingsLayer,
): Promise<Settings> {
  const [name, second] = (await base.pathsIn(".")).filter((path) => path[0] === "." && REPOSITORY_FILE.test(path));
  if (second)
    throw new PullwrightError("config", `The repository has both ${name} and ${second}.`, "Keep one of them.");
  const bytes = name === undefined ? undefined : await base.read(name);
  const repository = bytes && readRepositoryFile(bytes, `${name} on the base commit`);
  return resolveSettings({ operator, flags, defaults, location, repository });
}
