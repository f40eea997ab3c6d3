import { basename } from "node:path";
import { resolveSettings } from "../../config/settings-files.js";
import { keyOf } from "../../domain/digest.js";
import { explain, isErrorOfKind } from "../../domain/errors.js";
import type { FixTask, Task } from "../../domain/evaluation.js";
import { oneLine } from "../../domain/text.js";
import { kindOf } from "../../evaluation/labels.js";
import { type Drop, type History, messageOf, screen } from "../../evaluation/mining/candidates.js";
import { type Validation, validateFix, validationSchema } from "../../evaluation/mining/validation.js";
import type { ParentedCommit, Repository } from "../../ports/git.js";
import { originOf } from "../repositories/origin.js";
import type { Services } from "../services.js";
import type { Watching } from "../verify.js";
import { groundAt } from "./ground.js";
import { minedTicket } from "./mined-ticket.js";

/** A candidate, and what became of it. */
export type Mined<Found extends Task = Task> = { readonly id: string; readonly title: string } & (
  | { readonly task: Found }
  | Drop
);

export interface Mine extends History {
  readonly services: Services;
  readonly watching: Watching;
  /** The newest commit to look at. */
  readonly tip: string;
  /** Milliseconds since the epoch. */
  readonly since: number;
  /** The tasks that the set already has, by id. */
  readonly known: ReadonlyMap<string, Task>;
}

export function nameOf({ location }: Repository): string {
  return (
    basename(location.replace(/\/?\.git\/?$/, ""))
      .replace(/[^\w.-]+/g, "-")
      .slice(0, 100) || "repository"
  );
}

export const subjectOf = ({ message }: ParentedCommit): string => oneLine(message.split("\n", 1)[0] ?? "", 120);

/** Each change on the line of first parents, newest first: a merge, a squashed pull request or a plain commit. */
export async function* mineFixes(mine: Mine): AsyncIterable<Mined<FixTask>> {
  const { services, repository, watching, known } = mine;
  const home = await services.connections.locateRepository(await originOf(repository.location));
  for (const commit of await repository.lineage(mine.tip)) {
    watching.signal.throwIfAborted();
    const [base] = commit.parents;
    if (!base || commit.at < mine.since) continue;
    const about = { id: `${nameOf(repository)}-${commit.id.slice(0, 10)}`, title: subjectOf(commit) };
    const task = known.get(about.id);
    yield { ...about, ...(task?.type === "fix" ? { task } : await examine(about.id, commit, base)) };
  }

  async function examine(id: string, commit: ParentedCommit, base: string): Promise<{ task: FixTask } | Drop> {
    const unfit = await orDrop(watching, () => screen(mine, commit, base));
    if (unfit) return unfit;
    const asked = await minedTicket(services, home, await messageOf(repository, commit));
    if (!asked) return { reason: "no_ticket" };
    const fix = { commit: commit.id };
    const tests = await validated(services, repository, { id, base, fix }, watching);
    if ("reason" in tests) return tests;
    const { language, ...hidden } = tests;
    const labels = { id, repo: repository.location, language, kind: kindOf(asked.ticket) };
    return { task: { type: "fix", ...labels, base, ...services.redactor.deep(asked), fix, ...hidden } };
  }
}

/** A conclusion is stored. A failure of the machine is not, so the next mining tries again. */
export function validated(
  services: Services,
  repository: Repository,
  { id, base, fix }: Pick<FixTask, "id" | "base" | "fix">,
  watching: Watching,
): Promise<Validation> {
  const { cache } = services.store;
  const { project, sandbox } = resolveSettings({ operator: services.operator, location: repository.location });
  const key = keyOf("mined task", repository.id, base, fix, project, sandbox);
  const onProgress = (text: string) => watching.onProgress(`${id}: ${text}`);
  return orDrop(watching, async () => {
    const stored = validationSchema.safeParse(await cache.get(key));
    if (stored.success) return stored.data;
    const ground = await groundAt(services, repository, base, { ...watching, onProgress });
    const validation = await validateFix(ground, ground.prover, fix, onProgress);
    if (validationSchema.safeParse(validation).success) await cache.put(key, validation);
    return validation;
  });
}

/** One commit that cannot be read or installed must not end the mining. */
export async function orDrop<Value>({ signal }: Watching, work: () => Promise<Value>): Promise<Value | Drop> {
  try {
    return await work();
  } catch (error) {
    signal.throwIfAborted();
    if (!isErrorOfKind(error, "environment", "workspace", "git", "usage", "config")) throw error;
    const isMachine = error.kind === "environment" || error.kind === "workspace";
    return { reason: isMachine ? "environment" : "unreadable", detail: explain(error) };
  }
}
