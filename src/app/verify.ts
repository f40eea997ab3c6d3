import { testSelector } from "../codebase/impacted-tests.js";
import type { ProofSettings } from "../config/proof-settings.js";
import type { Settings } from "../config/settings.js";
import { PullwrightError } from "../domain/errors.js";
import { lazy } from "../domain/lazy.js";
import type { Proof } from "../domain/proof.js";
import type { RunRequest } from "../domain/run.js";
import type { Repository } from "../ports/git.js";
import { createProver, type Prover } from "../proof/prover.js";
import type { Project } from "../toolchains/project.js";
import type { TrustLevel } from "../workspace/workspace.js";
import { settingsAt } from "./repositories/repository-settings.js";
import { withRepository } from "./repositories/with-repository.js";
import type { Services } from "./services.js";

export interface Watching {
  readonly signal: AbortSignal;
  onProgress(text: string): void;
  onWarning(text: string): void;
}

export interface VerifyOrder extends Pick<RunRequest, "repo" | "forge"> {
  readonly base: string;
  readonly head: string;
  readonly fresh: boolean;
  readonly trust: TrustLevel;
  readonly overrides: Partial<ProofSettings>;
}

/** Proves the change from the merge base of two commits to the second, with no model. */
export function verify(services: Services, order: VerifyOrder, watching: Watching): Promise<Proof> {
  return withRepository(services, order, async (repository) => {
    const base = await repository.pin(order.base);
    const head = await repository.pin(order.head);
    const baseCommit = await repository.mergeBase(base.commit, head.commit);
    if (!baseCommit) {
      throw new PullwrightError(
        "usage",
        `${order.base} and ${order.head} share no history.`,
        "In a shallow clone, fetch the rest with `git fetch --unshallow`.",
      );
    }
    const tree = await repository.tree(baseCommit);
    const settings = await settingsAt(services, repository.location, tree, { proof: order.overrides });
    const { prover } = await proverAt(services, { repository, baseCommit, settings, trust: order.trust }, watching);
    const proof = await prover.prove({
      head: head.commit,
      fresh: order.fresh,
      signal: watching.signal,
      onProgress: watching.onProgress,
    });
    return services.redactor.deep(proof);
  });
}

interface ProvingGround {
  readonly repository: Repository;
  readonly baseCommit: string;
  readonly settings: Settings;
  readonly trust: TrustLevel;
}

export async function proverAt(
  services: Services,
  { repository, baseCommit, settings, trust }: ProvingGround,
  { signal, onProgress, onWarning }: Watching,
): Promise<{ project: Project; prover: Prover }> {
  const { sandbox, projects } = await services.sandboxedFor(settings, await repository.tree(baseCommit));
  await sandbox.probe();
  const project = await projects.load({
    repository,
    baseCommit,
    settings: settings.project,
    trust,
    onNotice: ({ kind, text }) => (kind === "progress" ? onProgress(text) : onWarning(text)),
  });
  const { cache } = services.store;
  const codebase = lazy(async () => (await services.codebases()).open({ repository, commit: baseCommit, signal }));
  return {
    project,
    prover: createProver({
      repository,
      project,
      baseCommit,
      settings: settings.proof,
      trust,
      cache,
      selectTests: testSelector(repository, baseCommit, codebase),
    }),
  };
}
