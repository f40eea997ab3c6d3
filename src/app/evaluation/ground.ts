import type { ProofSettings } from "../../config/proof-settings.js";
import type { Ground } from "../../evaluation/hidden-tests.js";
import type { Repository } from "../../ports/git.js";
import type { Prover } from "../../proof/prover.js";
import { settingsAt } from "../repositories/repository-settings.js";
import type { Services } from "../services.js";
import { proverAt, type Watching } from "../verify.js";

/** The rest of the suite and the hunks say nothing of whether a task can be graded. */
const QUICK_PROOF: Partial<ProofSettings> = { suite: "impacted", hunkSeconds: 0 };

export async function groundAt(
  services: Services,
  repository: Repository,
  ref: string,
  watching: Watching,
): Promise<Ground & { readonly prover: Prover }> {
  const { commit: base } = await repository.pin(ref);
  const settings = await settingsAt(services, repository.location, await repository.tree(base), { proof: QUICK_PROOF });
  const proving = await proverAt(services, { repository, baseCommit: base, settings, trust: "trusted" }, watching);
  return { repository, base, signal: watching.signal, ...proving };
}
