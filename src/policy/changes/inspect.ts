import type { Concern } from "../../domain/policy.js";
import type { Repository } from "../../ports/git.js";
import type { Project } from "../../toolchains/project.js";
import type { PathRules } from "../paths.js";
import { secretConcerns } from "./added-secrets.js";
import { pathsOf, readChange } from "./change.js";
import { decisionOn, settle, violation } from "./concerns.js";
import { dependencyConcerns } from "./dependencies/dependencies.js";
import { isLockfile } from "./dependencies/lockfiles.js";
import { formattingConcerns } from "./formatting.js";
import { findGenerated } from "./generated.js";
import { migrationConcerns } from "./migrations.js";
import { placeConcerns } from "./places.js";
import { refuseGenerated, regenerate } from "./regenerate.js";
import { scannerConcerns } from "./scanners.js";
import { sensitiveConcerns } from "./sensitive.js";
import { sizeConcerns } from "./size.js";

export interface Inspection extends PathRules {
  readonly repository: Repository;
  readonly base: string;
  /** A commit or a tree. */
  readonly head: string;
  /** As loaded from `base`. Without it nothing runs, and what needs a generator, scanner or registry does not pass. */
  readonly project?: Project;
  /** Risks that were accepted before. */
  readonly accepted?: readonly Concern[];
  /** Also run generators and scanners on a change that is refused, as for a person's pull request. */
  readonly exhaustive?: boolean;
  readonly signal?: AbortSignal;
}

/**
 * All that policy has to say of the difference between two commits. Nothing runs on a change that must be mended
 * anyway, or whose dependencies are not accepted yet, so ask again once they are.
 */
export async function inspectChange(order: Inspection): Promise<Concern[]> {
  const { repository, base, head, policy, project, accepted = [], signal } = order;
  const change = await readChange(repository, base, head);
  const generated = await findGenerated(change, policy);
  const handWritten = change.files.filter(
    ({ path }) => !isLockfile(path) && !generated.some((file) => file.path === path),
  );
  const read = [
    ...(await placeConcerns(change, order)),
    ...secretConcerns(change.files),
    ...sizeConcerns(handWritten, policy),
    ...formattingConcerns(handWritten),
    ...generated.flatMap((file) => (file.command && project ? [] : refuseGenerated(file))),
    ...sensitiveConcerns(change.files.flatMap(pathsOf), policy),
    ...change.files.flatMap(migrationConcerns),
  ];
  const isRefused = !order.exhaustive && decisionOn(read) === "deny";
  const dependencies = await dependencyConcerns(change, { ...order, project: isRefused ? undefined : project });
  const concerns = [...settle(read, accepted), ...dependencies];
  if (isRefused || (!order.exhaustive && decisionOn(dependencies) !== "allow")) return concerns;
  if (!project) {
    return [
      ...concerns,
      ...policy.scanners.map(({ name }) => violation("scanner", `The scanner ${name} was not run.`)),
    ];
  }

  const bench = { project, changes: await repository.changesBetween(base, head), signal };
  const regenerated = generated.length > 0 ? await regenerate(generated, bench) : [];
  return [...concerns, ...regenerated, ...settle(await scannerConcerns(policy.scanners, change, bench), accepted)];
}
