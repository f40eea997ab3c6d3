import type { RunRequest } from "../../domain/run.js";
import type { Repository } from "../../ports/git.js";
import type { Services } from "../services.js";

/** A path or URL, or a request, whose forge then gives the credentials. */
type Whereabouts = string | Pick<RunRequest, "repo" | "forge" | "evaluation">;

export const sealOwner = ({ id, taskId }: { id: string; taskId: string }): string => `${id} ${taskId}`;

export async function openRepository({ git, connections }: Services, where: Whereabouts): Promise<Repository> {
  const { repo, forge, evaluation }: Exclude<Whereabouts, string> = typeof where === "string" ? { repo: where } : where;
  const onForge = forge && (await connections.forge(forge.name)).repository(forge.path);
  const whole = await git.open(repo, onForge && (() => onForge.gitAuthorization()));
  if (!evaluation) return whole;
  try {
    const sealed = await whole.sealedAt(evaluation.sealedAt, sealOwner(evaluation));
    return { ...sealed, close: () => sealed.close().finally(() => whole.close()) };
  } catch (error) {
    await whole.close();
    throw error;
  }
}

export async function withRepository<Result>(
  services: Services,
  where: Whereabouts,
  use: (repository: Repository) => Promise<Result>,
): Promise<Result> {
  const repository = await openRepository(services, where);
  try {
    return await use(repository);
  } finally {
    await repository.close();
  }
}
