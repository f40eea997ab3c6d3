import { z } from "zod";
import { withMarker } from "../../domain/marker.js";
import type { Reviewing, ReviewThread } from "../../ports/forge.js";
import { lastLineOf, reactionOf, withSuggestion } from "../line-comments.js";
import { listedPullRequest } from "../listed-pull-request.js";
import { REVIEW_STATUS_NAME } from "../proof-status.js";
import type { RepositoryApi } from "./api.js";
import { setStatus } from "./ci.js";
import { author, BODY_LIMIT } from "./shapes.js";

const RESOLVE = `mutation Resolve($id: ID!) {
  resolveReviewThread(input: { threadId: $id }) { thread { isResolved } }
}`;

const reaction = z.object({ user: author, content: z.string() });

export function githubReviewing(api: RepositoryApi): Reviewing {
  const { rest, list, graphql, root } = api;
  const openingOf = ({ comments }: ReviewThread): string =>
    `${root}/pulls/comments/${encodeURIComponent(comments[0]?.id ?? "")}`;

  return {
    openPullRequests: () => list({ path: `${root}/pulls`, query: { state: "open" } }, z.array(listedPullRequest)),

    // One at a time, since one bad line makes GitHub refuse a whole review without naming it.
    async commentOnLine(number, comment) {
      const { commit, path, marker, suggestion } = comment;
      // A suggestion replaces exactly the lines that its comment is on.
      const line = suggestion ? lastLineOf(suggestion) : comment.line;
      const start = suggestion && suggestion.line < line ? { start_line: suggestion.line, start_side: "RIGHT" } : {};
      const body = withMarker(withSuggestion(comment, "suggestion"), marker, BODY_LIMIT);
      const json = { body, commit_id: commit, path, line, side: "RIGHT", ...start };
      await rest({ method: "POST", path: `${root}/pulls/${number}/comments`, json });
    },

    async endThread(_number, thread, { body, marker }) {
      if (!thread.settled) await graphql(RESOLVE, { id: thread.id }, z.unknown());
      await rest({ method: "PATCH", path: openingOf(thread), json: { body: withMarker(body, marker, BODY_LIMIT) } });
    },

    async reactions(_number, thread) {
      const all = await list({ path: `${openingOf(thread)}/reactions` }, z.array(reaction));
      return all.flatMap(({ user, content }) => reactionOf(user, content));
    },

    setReviewStatus: ({ headCommit }, status) => setStatus(api, REVIEW_STATUS_NAME, headCommit, status),
  };
}
