import { z } from "zod";
import { RemoteError } from "../../domain/remote-error.js";
import type { Reviewing } from "../../ports/forge.js";
import type { LineComment } from "../../ports/forge-reviewing.js";
import { lastLineOf, reactionOf, withSuggestion } from "../line-comments.js";
import { REVIEW_STATUS_NAME } from "../proof-status.js";
import { time } from "../time.js";
import type { GitlabApi } from "./api.js";
import { setStatus } from "./ci.js";
import { markedBody, withoutQuickActions } from "./notes.js";
import { account } from "./shapes.js";

const listed = z
  .object({ iid: z.number(), sha: z.string().nullish(), created_at: time, updated_at: time })
  .transform(({ iid, sha, created_at, updated_at }) => ({
    number: iid,
    headCommit: sha ?? undefined,
    createdAt: created_at,
    updatedAt: updated_at,
  }));
const sha = z.string().nullish();
const withDiff = z.object({ diff_refs: z.object({ base_sha: sha, start_sha: sha, head_sha: sha }).nullish() });
const award = z.object({ name: z.string(), user: account });

export function gitlabReviewing(api: GitlabApi, route: string): Reviewing {
  const path = `${route}/merge_requests`;
  return {
    openPullRequests: () => api.list({ path, query: { state: "opened" } }, listed),

    async commentOnLine(number, comment) {
      const { diff_refs } = await api.get(`${path}/${number}`, withDiff);
      if (diff_refs?.head_sha !== comment.commit) {
        throw new RemoteError("unavailable", `GitLab does not show the diff of ${comment.commit} yet.`);
      }
      const lines = { new_line: comment.line, old_line: comment.oldLine };
      const position = { position_type: "text", ...diff_refs, old_path: comment.oldPath, new_path: comment.path };
      const body = markedBody(withSuggestion(comment, suggestionWord(comment)), comment.marker);
      const json = { body, position: { ...position, ...lines } };
      await api.send({ method: "POST", path: `${path}/${number}/discussions`, json });
    },

    async endThread(number, { id, settled, comments }, { body, marker }) {
      const thread = `${path}/${number}/discussions/${encodeURIComponent(id)}`;
      if (!settled) await api.send({ method: "PUT", path: thread, json: { resolved: true } });
      const json = { body: markedBody(body, marker) };
      await api.send({ method: "PUT", path: `${thread}/notes/${encodeURIComponent(comments[0]?.id ?? "")}`, json });
    },

    async reactions(number, { comments }) {
      const note = `${path}/${number}/notes/${encodeURIComponent(comments[0]?.id ?? "")}`;
      return (await api.list({ path: `${note}/award_emoji` }, award)).flatMap(({ user, name }) =>
        reactionOf(user, name),
      );
    },

    setReviewStatus: ({ headCommit }, status) => setStatus(api, route, REVIEW_STATUS_NAME, headCommit, status),
  };
}

/** It counts the lines above and below the comment's. Code that has to be defused must not be applied. */
function suggestionWord({ line, suggestion }: LineComment): string | undefined {
  if (!suggestion || withoutQuickActions(suggestion.replacement) !== suggestion.replacement) return undefined;
  return `suggestion:-${line - suggestion.line}+${lastLineOf(suggestion) - line}`;
}
