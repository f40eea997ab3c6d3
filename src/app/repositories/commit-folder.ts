import { join } from "node:path";
import { PullwrightError } from "../../domain/errors.js";
import type { Host } from "../../ports/host.js";

/** Makes a git repository of a folder. With a `date`, the same files always give the same commit. */
export async function commitFolder(host: Host, folder: string, message: string, date?: string): Promise<void> {
  const isolated = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_DIR: join(folder, ".git"), GIT_WORK_TREE: folder };
  const variables = date ? { ...isolated, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } : isolated;
  const git = ["git", "-C", folder, "-c", "user.name=Pullwright", "-c", "user.email=pullwright@localhost"];
  for (const args of [
    ["init", "-b", "main"],
    ["add", "."],
    ["commit", "-m", message],
  ]) {
    if ((await host.ask([...git, ...args], variables)) === undefined) {
      throw new PullwrightError("git", `git ${args[0]} failed in ${folder}.`, "Run `pullwright doctor`.");
    }
  }
}
