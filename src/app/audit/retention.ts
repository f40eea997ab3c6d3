import { rm } from "node:fs/promises";
import { join } from "node:path";
import { installationSettings } from "../../config/settings-files.js";
import { DAY_MS } from "../../domain/durations.js";
import type { Services } from "../services.js";

const PAGE = 200;

/** Removes the content of the runs that ended longer ago than the operator keeps them, and says how many. */
export async function applyRetention({ store, home, operator }: Services, now = Date.now()): Promise<number> {
  const { retentionDays } = installationSettings(operator).audit;
  if (retentionDays === undefined) return 0;
  const before = now - retentionDays * DAY_MS;
  let expired = 0;
  for (let earlier = -1; expired > earlier; ) {
    earlier = expired;
    for (const id of await store.audit.endedBefore(before, PAGE)) {
      const file = (await store.runs.records(id)).pullRequest?.descriptionFile;
      if (!(await store.audit.expire(id))) continue;
      if (file) await rm(join(home, file), { force: true });
      expired++;
    }
  }
  await store.audit.forgetBefore(before);
  return expired;
}
