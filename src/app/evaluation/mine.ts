import { resolve } from "node:path";
import { PullwrightError } from "../../domain/errors.js";
import type { FixTask, Task } from "../../domain/evaluation.js";
import { type Drop, hasRun } from "../../evaluation/mining/candidates.js";
import { openRepository, withRepository } from "../repositories/with-repository.js";
import { whereaboutsOf } from "../runs/order.js";
import type { Services } from "../services.js";
import type { Watching } from "../verify.js";
import { groundAt } from "./ground.js";
import { type Mined, mineFixes, orDrop, validated } from "./mine-fixes.js";
import { mineReviews } from "./mine-reviews.js";
import { readTaskFile, tasksToKeep, writeTaskFile } from "./task-file.js";

/** After so many in a row, older commits are unlikely to install either. */
const MOST_FAILED_INSTALLS = 8;

export interface MiningOrder {
  /** With `from`, it replaces each task's own. */
  readonly repo?: string;
  readonly rev?: string;
  readonly since?: number;
  /** A file whose fix tasks are validated, in place of a history. */
  readonly from?: string;
  readonly reviews: boolean;
  readonly limit: number;
  /** Its tasks are kept, and the new ones added. */
  readonly out: string;
}

export interface MiningResult {
  readonly file: string;
  /** What this mining found, whether or not the file had it. */
  readonly found: readonly Task[];
  readonly tasksInFile: number;
  readonly dropped: readonly (Drop & { readonly id: string; readonly title: string })[];
  /** `exhausted`: no candidate is left. `environment`: too many in a row could not be installed or tested. */
  readonly endedBy: "limit" | "exhausted" | "environment";
}

export async function mine(
  services: Services,
  order: MiningOrder,
  watching: Watching & { onTask(task: Task): void },
): Promise<MiningResult> {
  const { from, out, limit } = order;
  if (from && resolve(from) === resolve(out))
    throw new PullwrightError("usage", "--from and --out name the same file.", "Give --out another.");
  const known = new Map((await tasksToKeep(out)).map((task) => [task.id, task]));
  const found: Task[] = [];
  const dropped: MiningResult["dropped"][number][] = [];
  let endedBy: MiningResult["endedBy"] = "exhausted";
  let failedInstalls = 0;
  const candidates = from ? fromFile(services, from, order, watching) : fromHistory(services, order, known, watching);
  for await (const mined of candidates) {
    if ("task" in mined) {
      found.push(mined.task);
      failedInstalls = 0;
      if (!known.has(mined.id)) await writeTaskFile(out, [...known.set(mined.id, mined.task).values()]);
      watching.onTask(mined.task);
    } else {
      dropped.push(services.redactor.deep(mined));
      if (mined.reason === "environment" && !from) failedInstalls++;
      else if (hasRun(mined)) failedInstalls = 0;
    }
    if (found.length >= limit) endedBy = "limit";
    else if (failedInstalls >= MOST_FAILED_INSTALLS) endedBy = "environment";
    if (endedBy !== "exhausted") break;
  }
  return { file: out, found, tasksInFile: known.size, dropped, endedBy };
}

async function* fromHistory(
  services: Services,
  { repo, rev = "HEAD", since = 0, reviews, limit }: MiningOrder,
  known: ReadonlyMap<string, Task>,
  watching: Watching,
): AsyncIterable<Mined> {
  const repository = await openRepository(services, await whereaboutsOf(services, repo));
  try {
    const { project, base: tip } = await groundAt(services, repository, rev, watching);
    const source = { services, repository, project, watching, tip, since, known };
    yield* reviews ? mineReviews(source, limit) : mineFixes(source);
  } finally {
    await repository.close();
  }
}

/** The tests' ids become those that the harness's own runners give. */
async function* fromFile(
  services: Services,
  file: string,
  { repo }: MiningOrder,
  watching: Watching,
): AsyncIterable<Mined> {
  const tasks = (await readTaskFile(file)).filter((task): task is FixTask => task.type === "fix");
  for (const task of tasks) {
    const outcome = await orDrop(watching, async () =>
      withRepository(services, await whereaboutsOf(services, repo ?? task.repo), async (repository) => {
        const tests = await validated(services, repository, task, watching);
        return "reason" in tests ? tests : { task: { ...task, ...tests, repo: repository.location } };
      }),
    );
    yield { id: task.id, title: task.ticket.title, ...outcome };
  }
}
