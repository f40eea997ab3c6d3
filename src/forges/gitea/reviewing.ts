import { z } from "zod";
import type { Reviewing, ReviewThread } from "../../ports/forge.js";
import { reactionOf, withSuggestion } from "../line-comments.js";
import { listedPullRequest } from "../listed-pull-request.js";
import { REVIEW_STATUS_NAME } from "../proof-status.js";
import type { GiteaApi } from "./api.js";
import { setStatus } from "./ci.js";
import { giteaDiscussion, markedBody } from "./comments.js";
import { submitComment } from "./reviews.js";
import { listOf, someone } from "./shapes.js";

const reaction = z.object({ user: someone, content: z.string() });

const openingOf = ({ comments }: ReviewThread): string => encodeURIComponent(comments[0]?.id ?? "");

export function giteaReviewing(api: GiteaApi, route: string): Reviewing {
  return {
    openPullRequests: () => api.list({ path: `${route}/pulls`, query: { state: "open" } }, listedPullRequest),

    commentOnLine(number, comment) {
      const { path, line, marker, commit } = comment;
      // Gitea cannot apply a suggestion.
      const body = markedBody(withSuggestion(comment), marker);
      return submitComment(api, route, number, { path, new_position: line, body }, commit);
    },

    async endThread(number, thread, { body, marker }) {
      // Forgejo, and Gitea before 1.26, have no such route. There the new text is all that shows the end.
      const path = `${route}/pulls/comments/${openingOf(thread)}/resolve`;
      if (!thread.settled) await api.send({ method: "POST", path, accept: [404, 405] });
      await giteaDiscussion(api, route, number).edit(openingOf(thread), body, marker);
    },

    async reactions(_number, thread) {
      const all = await api.get(`${route}/issues/comments/${openingOf(thread)}/reactions`, listOf(reaction));
      return all.flatMap(({ user, content }) => reactionOf(user, content));
    },

    setReviewStatus: ({ headCommit }, status) => setStatus(api, route, REVIEW_STATUS_NAME, headCommit, status),
  };
}
