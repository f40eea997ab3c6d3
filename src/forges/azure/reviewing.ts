import { z } from "zod";
import { RemoteError } from "../../domain/remote-error.js";
import type { Account } from "../../ports/discussion.js";
import type { Reviewing } from "../../ports/forge.js";
import type { LineComment } from "../../ports/forge-reviewing.js";
import { lastLineOf, withSuggestion } from "../line-comments.js";
import { collectPages } from "../pages.js";
import type { RepositoryApi } from "./repository-api.js";
import { defuse, identity, time } from "./shapes.js";
import { iterationsOf, setReviewStatus } from "./statuses.js";
import { contentOf, discussionOf, threadsPath } from "./threads.js";

const listed = z
  .object({
    pullRequestId: z.number(),
    creationDate: time,
    lastMergeSourceCommit: z.object({ commitId: z.string() }).optional(),
  })
  .transform(({ pullRequestId, creationDate, lastMergeSourceCommit }) => ({
    number: pullRequestId,
    headCommit: lastMergeSourceCommit?.commitId,
    createdAt: creationDate,
  }));
const changes = z.object({
  changeEntries: z.array(z.object({ changeTrackingId: z.number(), item: z.object({ path: z.string().nullish() }) })),
  nextSkip: z.number().optional(),
});
const liked = z.object({ comments: z.array(z.object({ usersLiked: z.array(identity).nullish() })) });

export function azureReviewing(api: RepositoryApi, self: () => Promise<Account>): Reviewing {
  return {
    openPullRequests: () =>
      api.list({ path: `${api.root}/pullrequests`, query: { "searchCriteria.status": "active" } }, listed),

    async commentOnLine(number, comment) {
      const replacement = comment.suggestion?.replacement ?? "";
      // Code that has to be defused must not be applied.
      const body = withSuggestion(comment, defuse(replacement) === replacement ? "suggestion" : undefined);
      const json = {
        status: "active",
        comments: [{ ...contentOf(body, comment.marker), commentType: "text" }],
        threadContext: { filePath: `/${comment.path}`, ...spanOf(comment) },
        pullRequestThreadContext: await trackingOf(api, number, comment),
      };
      await api.send({ method: "POST", path: threadsPath(api, number), json });
    },

    async endThread(number, { id, settled, comments }, { as, body, marker }) {
      const path = `${threadsPath(api, number)}/${encodeURIComponent(id)}`;
      if (!settled) await api.send({ method: "PATCH", path, json: { status: as === "fixed" ? "fixed" : "wontFix" } });
      await discussionOf(api, number, self).edit(comments[0]?.id ?? "", body, marker);
    },

    // A comment can only be liked.
    async reactions(number, { id }) {
      const { comments } = (await api.send({ path: `${threadsPath(api, number)}/${encodeURIComponent(id)}` })).as(
        liked,
      );
      return (comments[0]?.usersLiked ?? []).map((by) => ({ by, approves: true }));
    },

    setReviewStatus: ({ number, headCommit }, status) => setReviewStatus(api, number, headCommit, status),
  };
}

/** A suggestion replaces just the selected characters. The end is exclusive, and counts UTF-16 units from 1. */
function spanOf({ line, suggestion }: LineComment) {
  if (!suggestion) return { rightFileStart: { line, offset: 1 }, rightFileEnd: { line, offset: 1 } };
  return {
    rightFileStart: { line: suggestion.line, offset: 1 },
    rightFileEnd: { line: lastLineOf(suggestion), offset: (suggestion.original.at(-1)?.length ?? 0) + 1 },
  };
}

/** Without this, a thread does not follow its code through later pushes. */
async function trackingOf(api: RepositoryApi, number: number, { commit, path }: LineComment) {
  const iteration = (await iterationsOf(api, number, commit)).at(-1);
  if (!iteration) throw new RemoteError("unavailable", `Azure DevOps does not show the diff of ${commit} yet.`);
  const entries = await collectPages("Azure DevOps", async ($skip = "0") => {
    const changesPath = `${api.root}/pullRequests/${number}/iterations/${iteration}/changes`;
    const page = (await api.send({ path: changesPath, query: { $top: 2000, $skip } })).as(changes);
    return { rows: page.changeEntries, next: page.nextSkip ? String(page.nextSkip) : undefined };
  });
  const changeTrackingId = entries.find(({ item }) => item.path === `/${path}`)?.changeTrackingId;
  if (changeTrackingId === undefined) throw new RemoteError("rejected", `Azure DevOps shows no change to ${path}.`);
  // Two equal iterations stand for the whole pull request as it was then.
  return {
    changeTrackingId,
    iterationContext: { firstComparingIteration: iteration, secondComparingIteration: iteration },
  };
}
