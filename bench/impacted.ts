import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { impactedTests } from "../src/codebase/impacted-tests.js";
import { projectSettings } from "../src/config/project-settings.js";
import type { Repository } from "../src/ports/git.js";
import { createParts } from "../test/support/parts.js";
import { type Figure, median } from "./figure.js";
import { folderOf } from "./localise-rows.js";

const USAGE = "Usage: npm run bench -- impacted TASKS.jsonl FOLDER_OF_REPOSITORIES [EARLIER_COMMITS_FOR_EACH]";

const task = z.object({
  id: z.string(),
  repo: z.string().regex(/^\w[\w.-]*\/\w[\w.-]*$/),
  base_commit: z.string().regex(/^[0-9a-f]{40}$/),
  files: z.array(z.string()).min(1),
  test_files: z.array(z.string()),
});
type Change = Omit<z.infer<typeof task>, "repo">;
type Parts = ReturnType<typeof createParts>;

interface Outcome {
  /** Among the chosen, of the change's best-placed test file; -1 if none was chosen. */
  readonly place: number;
  readonly share: number;
}

/** Given only a fix's source files, are its tests chosen, and how many others? */
export default async function impacted([file, repositories, earlier = "0"]: readonly string[]): Promise<Figure[]> {
  if (!file || !repositories || !/^\d+$/.test(earlier)) throw new Error(USAGE);
  const lines = readFileSync(file, "utf8").split("\n");
  const tasks = lines.filter((line) => line.trim()).map((line) => task.parse(JSON.parse(line)));
  const parts = createParts(join(tmpdir(), "pullwright-impacted"));
  const [fixes, commits]: [Outcome[], Outcome[]] = [[], []];
  for (const repo of new Set(tasks.map((row) => row.repo))) {
    const repository = await parts.git.open(folderOf(repositories, repo));
    const rows = tasks.filter((row) => row.repo === repo);
    for (const row of rows) fixes.push(...(await measure(parts, repository, row)));
    for (const change of await earlierChanges(parts, repository, rows[0]?.base_commit ?? "", Number(earlier))) {
      commits.push(...(await measure(parts, repository, change)));
    }
    await repository.close();
  }
  await parts.codebases.close();
  return [...figures("fixes", fixes), ...figures("earlier commits", commits).map(({ target: _, ...figure }) => figure)];
}

async function openAt({ projects, codebases }: Parts, repository: Repository, ref: string) {
  const { commit } = await repository.pin(ref);
  const settings = projectSettings.parse({});
  const project = await projects.load({ repository, baseCommit: commit, settings, trust: "trusted", onNotice() {} });
  return { project, codebase: await codebases.open({ repository, commit }) };
}

/** Nothing for a change whose test files are all new. */
async function measure(parts: Parts, repository: Repository, change: Change): Promise<Outcome[]> {
  const { project, codebase } = await openAt(parts, repository, change.base_commit);
  const wanted = change.test_files.filter((path) => codebase.files.file(path));
  if (wanted.length === 0) return [];
  const chosen = await impactedTests({ codebase, project, changedPaths: change.files });
  const all = [...codebase.files.paths()].filter((path) => project.roleOf(path) === "test").length;
  const place = chosen.findIndex((path) => wanted.includes(path));
  const found = place < 0 ? `missed ${wanted.join(" ")} for ${change.files.join(" ")}` : `place ${place + 1}`;
  console.error(`${change.id}: ${chosen.length} of ${all} test files, ${found}`);
  return [{ place, share: chosen.length / all }];
}

/** The newest commits before `commit` that change a few sources and their tests. */
async function earlierChanges(parts: Parts, repository: Repository, commit: string, count: number): Promise<Change[]> {
  const { project, codebase } = await openAt(parts, repository, commit);
  const changes = (await codebase.history.commits()).slice(0, -1).flatMap(({ id, paths }) => {
    const withRole = (role: string) => paths.filter((path) => project.roleOf(path) === role);
    const [files, tests] = [withRole("source"), withRole("test")];
    const isSmall = [files, tests].every(({ length }) => length >= 1 && length <= 3);
    return isSmall ? [{ id: id.slice(0, 10), base_commit: `${id}^`, files, test_files: tests }] : [];
  });
  return changes.slice(0, count);
}

function figures(what: string, outcomes: readonly Outcome[]): Figure[] {
  if (outcomes.length === 0) return [];
  const within = (places: number) =>
    (100 * outcomes.filter(({ place }) => place >= 0 && place < places).length) / outcomes.length;
  const share = 100 * median(outcomes.map((outcome) => outcome.share));
  return [
    {
      name: `${outcomes.length} ${what}: test file chosen`,
      value: within(Infinity),
      unit: "%",
      target: { atLeast: 90 },
    },
    { name: `${outcomes.length} ${what}: among the first three`, value: within(3), unit: "%" },
    { name: `${outcomes.length} ${what}: median share of test files`, value: share, unit: "%", target: { atMost: 20 } },
  ];
}
