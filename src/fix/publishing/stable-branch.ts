import type { ForgePullRequest } from "../../ports/forge.js";
import type { Repository } from "../../ports/git.js";
import type { FixContext } from "../context.js";
import { isAgentCommit } from "../templates.js";

export interface Claim {
  readonly name: string;
  /** An earlier run's commit for the same ticket, which this run's takes the place of. */
  readonly replaces?: string;
}

export interface RefusedClaim {
  readonly cause: string;
  readonly refused: string;
}

/** The first of a series of names that is free, or holds earlier runs' open work. `ended` may object to going past one. */
export async function claimStableBranch(
  context: FixContext,
  nameOf: (count: number) => string,
  ended: (pullRequest: ForgePullRequest) => RefusedClaim | undefined = () => undefined,
): Promise<Claim | RefusedClaim> {
  const { baseCommit } = await context.base();
  const repository = await context.repository();
  const forge = await context.forge();
  for (let count = 1; ; count++) {
    const name = nameOf(count);
    const pullRequests = (await forge?.repository.findPullRequests(name)) ?? [];
    const open = pullRequests.find(({ state }) => state === "open");
    if (!open && pullRequests[0]) {
      const refusal = ended(pullRequests[0]);
      if (refusal) return refusal;
      continue;
    }
    const tip = await repository.branchTip(name);
    if (tip === undefined || (await holdsOnlyAgentCommits(repository, name, baseCommit)))
      return { name, replaces: tip };
    if (open) {
      const refused = `${open.url} is open for this ticket and holds a person's commit, which is never overwritten.`;
      return { cause: "taken_over", refused };
    }
  }
}

async function holdsOnlyAgentCommits(repository: Repository, branch: string, baseCommit: string): Promise<boolean> {
  const { commit } = await repository.pin(branch);
  return (await repository.log(baseCommit, commit)).every(isAgentCommit);
}
