import type { ReviewTask } from "../../domain/evaluation.js";
import { mainLanguage } from "../../evaluation/labels.js";
import { sourcePaths } from "../../evaluation/mining/candidates.js";
import { cleanChanges, culpritOf, type ReviewCase } from "../../evaluation/mining/review-cases.js";
import { type Mine, type Mined, mineFixes, nameOf, orDrop, subjectOf } from "./mine-fixes.js";
import { ticketOfMessage } from "./mined-ticket.js";

/** The changes that proven bug fixes had to mend, then as many clean ones: `limit` in all. */
export async function* mineReviews(mine: Mine, limit: number): AsyncIterable<Mined> {
  const { repository, watching } = mine;
  const commits = await repository.lineage(mine.tip, { everyParent: true });
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const accused = new Set<string>();
  const buggy = new Set<string>();

  for await (const mined of mineFixes({ ...mine, known: new Map() })) {
    const { id, title } = mined;
    if (!("task" in mined)) yield mined;
    else if (mined.task.kind !== "bug") yield { id, title, reason: "not_a_bug" };
    else if ("commit" in mined.task.fix) {
      const fix = { base: mined.task.base, commit: mined.task.fix.commit };
      const culprit = await orDrop(watching, () => culpritOf(mine, byId, fix, accused));
      if (!culprit || "reason" in culprit) yield { id, title, ...(culprit ?? { reason: "no_culprit" }) };
      else if (buggy.has(culprit.commit.id)) yield { id, title, reason: "same_culprit" };
      else {
        buggy.add(culprit.commit.id);
        yield reviewTask(mine, culprit, fix.commit);
      }
    }
    if (2 * buggy.size >= limit) break;
  }

  let wanted = Math.min(buggy.size, limit - buggy.size);
  if (wanted === 0) return;
  watching.onProgress("Looking for clean changes");
  for await (const clean of cleanChanges(mine, commits, accused)) {
    watching.signal.throwIfAborted();
    const mined = reviewTask(mine, clean);
    yield mined;
    if ("task" in mined && --wanted === 0) return;
  }
}

function reviewTask(
  { repository, services }: Mine,
  { commit, base, files, bugs }: ReviewCase,
  fixedBy?: string,
): Mined<ReviewTask> {
  const id = `${nameOf(repository)}-review-${commit.id.slice(0, 10)}`;
  const title = subjectOf(commit);
  const described = ticketOfMessage(commit.message);
  if (!described) return { id, title, reason: "no_ticket" };
  const language = mainLanguage(sourcePaths(files));
  const labels = { id, repo: repository.location, language, kind: fixedBy ? "buggy" : "clean" };
  const ticket = services.redactor.deep({ ...described, source: "pr_review" } as const);
  return {
    id,
    title,
    task: { type: "review", ...labels, base, head: commit.id, ticket, ticketFrom: "commit_message", bugs, fixedBy },
  };
}
