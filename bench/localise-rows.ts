import { existsSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { composeServices } from "../src/app/compose/compose.js";
import { withRepository } from "../src/app/repositories/with-repository.js";
import type { Services } from "../src/app/services.js";
import type { Codebase } from "../src/codebase/codebase.js";

const row = z.object({
  id: z.string(),
  set: z.string(),
  repo: z.string().regex(/^\w[\w.-]*\/\w[\w.-]*$/),
  base_commit: z.string().regex(/^[0-9a-f]{40}$/),
  text: z.string(),
  files: z.array(z.string()).min(1),
});
export type Row = z.infer<typeof row>;

export function readRows(file: string): Row[] {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.trim()).map((line) => row.parse(JSON.parse(line)));
}

/** A place counts from 0, and is negative or infinite for a file that was not ranked. */
export const percentWithin = (places: readonly number[], top: number): number =>
  (100 * places.filter((place) => place >= 0 && place < top).length) / places.length;

/** The state folder is kept between runs, so that each history is copied and indexed once. */
export async function withServices<Result>(use: (services: Services) => Promise<Result>): Promise<Result> {
  const variables = { ...process.env, PULLWRIGHT_HOME: join(tmpdir(), "pullwright-localise") };
  const services = await composeServices({ variables });
  try {
    return await use(services);
  } finally {
    await services.close();
  }
}

export function folderOf(repositories: string, repo: string): string {
  const name = repo.replace("/", "+");
  const folder = [join(name, "repo"), name, repo].map((path) => resolve(repositories, path)).find(existsSync);
  if (!folder) throw new Error(`${repositories} holds neither ${name} nor ${repo}.`);
  return folder;
}

/** Calls `measure` with each row's repository as it was at the row's base commit. */
export async function atEachBase<Result>(
  services: Services,
  repositories: string,
  rows: readonly Row[],
  measure: (row: Row, codebase: Codebase) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const repo of new Set(rows.map((each) => each.repo))) {
    const folder = folderOf(repositories, repo);
    console.error(repo);
    await withRepository(services, folder, async (repository) => {
      for (const each of rows.filter((other) => other.repo === repo)) {
        const { commit } = await repository.pin(each.base_commit);
        results.push(await measure(each, await (await services.codebases()).open({ repository, commit })));
      }
    });
  }
  return results;
}
