import { randomBytes } from "node:crypto";
import { keyOf } from "../../domain/digest.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Run, RunRequest } from "../../domain/run.js";
import type { Ticket } from "../../domain/ticket.js";
import type { Repository } from "../../ports/git.js";
import { withRepository } from "../repositories/with-repository.js";
import type { Services } from "../services.js";
import { runSettings } from "./run-settings.js";

export class NoModelError extends PullwrightError {
  constructor() {
    super("config", "No model is set.", "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or pass --model PROVIDER/NAME.");
  }
}

export interface FixOrder {
  readonly ticket: Ticket;
  readonly request: RunRequest;
  /** Start anew even if this work has a run. */
  readonly again: boolean;
  /** Comes after the checks. If it fails, there is no run. */
  beforeCreating?(): Promise<void>;
}

/** The run for this ticket and repository: the one that exists, or a new one once it is clear that it can start. */
export function findOrCreateFix(services: Services, order: FixOrder): Promise<{ run: Run; created: boolean }> {
  const { ticket, again } = order;
  return withRepository(services, order.request, async (repository) => {
    const request = { ...order.request, repo: repository.location };
    const key = keyOfWork(ticket, request);
    const known = again ? undefined : await services.store.runs.withKey(key);
    if (known) return { run: known, created: false };

    await checkThatItCanStart(services, repository, request);
    await order.beforeCreating?.();
    const id = randomBytes(5).toString("hex");
    return services.store.runs.create({ id, kind: "fix", key, ticket, request }, { supersede: again });
  });
}

/** The same text is the same ticket, whichever file or pipe it came through. Comments on it do not make it another. */
function keyOfWork(
  ticket: Ticket,
  { repo, base, includeUncommitted = false, draft = false, tracked, dryRun }: RunRequest,
): string {
  const { reference: _reference, source: _source, background: _background, images: _images, ...content } = ticket;
  // A dry run must not stand in for the real one.
  return keyOf(dryRun ?? "fix", repo, base, includeUncommitted, draft, tracked?.id, tracked?.triggerId, content);
}

/** A wrong call or wrong configuration leaves no run behind. */
export async function checkThatItCanStart(
  services: Services,
  repository: Repository,
  request: RunRequest,
): Promise<void> {
  const { commit } = await repository.pin(request.base);
  if (request.includeUncommitted && (!repository.workingTree || commit !== (await repository.pin()).commit)) {
    throw new PullwrightError(
      "usage",
      "--include-uncommitted needs a working tree whose HEAD is the base.",
      "Run it in a checkout, without --base.",
    );
  }
  const base = await repository.tree(commit);
  const settings = await runSettings(services, request, base);
  if (settings.models.strong.length === 0) throw new NoModelError();
  const { sandbox } = await services.sandboxedFor(settings, base);
  await Promise.all([sandbox.probe(), services.modelsFor(settings)]);
}
