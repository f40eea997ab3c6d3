import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { type Origin, parseYaml, validate } from "../../config/document.js";
import { keyOf } from "../../domain/digest.js";
import type { NegativeTask } from "../../domain/evaluation.js";
import { ticketSchema } from "../../evaluation/task-set.js";
import { readAsset } from "../../toolchains/assets.js";
import { commitFolder } from "../repositories/commit-folder.js";
import { withRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";

export const NEGATIVE_SUITE = "negative";

const ORIGIN: Origin = { name: "The negative suite", kind: "config", cure: "Install Pullwright again." };
const COMMITTED_AT = "2025-01-01T00:00:00Z";

/** Null takes a shared file away. */
const files = z.record(z.string(), z.string().nullable());
const suiteSchema = z.strictObject({
  files,
  cases: z.record(
    z.string(),
    z.strictObject({ kind: z.string(), why: z.string(), ticket: ticketSchema, files: files.default({}) }),
  ),
});

/** The cases that ship, each in a small repository below the state folder. */
export async function negativeTasks(services: Services): Promise<NegativeTask[]> {
  const suite = validate(suiteSchema, parseYaml(readAsset("negative-suite.yml"), ORIGIN), ORIGIN);
  const tasks: NegativeTask[] = [];
  for (const [id, { files, ...about }] of Object.entries(suite.cases)) {
    const repo = await repositoryOf(services, { ...suite.files, ...files });
    const { commit: base } = await withRepository(services, repo, (repository) => repository.pin());
    tasks.push({ type: "negative", id, repo, language: "javascript", base, ticketFrom: "given", ...about });
  }
  return tasks;
}

/** Its name must not tell the agent what the case is about. */
async function repositoryOf({ home, host }: Services, contents: z.infer<typeof files>): Promise<string> {
  const folder = join(home, "examples", `shop-${keyOf(contents).slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}-`);
  try {
    for (const [path, content] of Object.entries(contents)) {
      if (content === null) continue;
      await mkdir(dirname(join(draft, path)), { recursive: true });
      await writeFile(join(draft, path), content);
    }
    await commitFolder(host, draft, "Start the shop", COMMITTED_AT);
    await rename(draft, folder).catch((error: unknown) => {
      // Another process may have been first.
      if (!existsSync(folder)) throw error;
    });
    return folder;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
