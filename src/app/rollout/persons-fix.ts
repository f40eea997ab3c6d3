import { RemoteError } from "../../domain/remote-error.js";
import type { Enrolment } from "../../domain/rollout.js";
import type { RunRequest } from "../../domain/run.js";
import { messageOf } from "../../evaluation/mining/candidates.js";
import type { ForgeRepository } from "../../ports/forge.js";
import type { ParentedCommit, Repository } from "../../ports/git.js";
import { referencesIn } from "../reviews/linked-ticket.js";
import type { Services } from "../services.js";

const MOST_COMMITS = 300;
const MOST_PULL_REQUESTS = 30;
/** As GitHub, Gitea, GitLab and Azure DevOps name the pull request in the commit that merges it. */
const PULL_REQUEST = /^(?:Merge pull request #|Merged PR |See merge request \S*!)(\d{1,9})|\(#(\d{1,9})\)(?: from |$)/m;

/** The commits after `base` that name the ticket, or whose pull requests do, oldest first. */
export async function findPersonsFix(
  { connections }: Services,
  { forge: place, base: ref }: RunRequest,
  watched: NonNullable<Enrolment["watched"]>,
  { repository, base }: { readonly repository: Repository; readonly base: string },
): Promise<ParentedCommit[]> {
  const forge = place && (await connections.forge(place.name)).repository(place.path);
  const names = (text: string): boolean =>
    referencesIn(text).some((reference) => {
      const id = /^#\d+$/.test(reference) ? forge?.ticketId(Number(reference.slice(1))) : reference;
      return [watched.id, watched.url].some((own) => own.toLowerCase() === id?.toLowerCase());
    });

  const tip = (await repository.pin(ref)).commit;
  const later = new Set((await repository.log(base, tip)).map(({ id }) => id));
  const commits = (await repository.lineage(tip)).filter(({ id }) => later.has(id)).slice(0, MOST_COMMITS);
  const found: ParentedCommit[] = [];
  let reads = 0;
  for (const commit of commits) {
    const [, number = ""] = PULL_REQUEST.exec(commit.message)?.filter(Boolean) ?? [];
    const isNamed =
      names(await messageOf(repository, commit)) ||
      (forge && number && reads++ < MOST_PULL_REQUESTS && names(await descriptionOf(forge, Number(number))));
    if (isNamed) found.unshift(commit);
  }
  return found;
}

async function descriptionOf(forge: ForgeRepository, number: number): Promise<string> {
  try {
    const { title, body, branch } = await forge.pullRequest(number);
    // Jira and Linear also link a ticket by its key in the branch's name.
    return [title, branch.toUpperCase(), body].join("\n");
  } catch (error) {
    if (error instanceof RemoteError && error.failure === "not_found") return "";
    throw error;
  }
}
