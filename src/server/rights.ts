import type { Caller, Role } from "../app/requests/access.js";
import { Refusal } from "../app/requests/refusal.js";
import { namesRepository } from "../config/settings-files.js";
import type { ServerParts } from "./parts.js";

/** A role holds only in the repositories of the group that gives it. */
export function may({ role, grants }: Caller, wanted: Role, repo: string): boolean {
  const covers = (held: Role): boolean => wanted === "viewer" || held === "operator";
  if (!grants) return covers(role);
  return grants.some((grant) => covers(grant.role) && grant.repositories.some((glob) => namesRepository(glob, repo)));
}

/** Whether the caller may see a repository. Undefined for one who may see all. */
export const sightOf = (caller: Caller) => caller.grants && ((repo: string) => may(caller, "viewer", repo));

export function requireOperator(caller: Caller, repo: string): void {
  if (may(caller, "operator", repo)) return;
  const cure = "Ask to join a group that has the role operator there.";
  throw new Refusal("forbidden", `${caller.name} may only read in this repository.`, cure);
}

/** The repositories that a query may cover: the one asked for, or all that the caller can see. Undefined is all. */
export async function visibleRepos(
  { services }: ServerParts,
  caller: Caller,
  asked?: string,
): Promise<readonly string[] | undefined> {
  if (asked === undefined && !caller.grants) return undefined;
  const repos = asked === undefined ? await services.store.facts.repositories() : [asked];
  return repos.filter((repo) => may(caller, "viewer", repo));
}
