import { readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { installationSettings } from "../../config/settings-files.js";
import type { Services } from "../services.js";

/** Retention may run on another machine, which cannot reach the copies of descriptions that this one has written. */
export async function removeExpiredDescriptions({ home, store, operator }: Services): Promise<void> {
  if (installationSettings(operator).audit.retentionDays === undefined) return;
  const folder = join(home, "pull-requests");
  for (const name of await readdir(folder).catch(() => [])) {
    const { pullRequest } = await store.runs.records(basename(name, ".md"));
    if (pullRequest && !pullRequest.descriptionFile) await rm(join(folder, name), { force: true });
  }
}
