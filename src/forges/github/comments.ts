import { z } from "zod";
import { splitMarker, withMarker } from "../../domain/marker.js";
import type { Comment, Discussion } from "../../ports/discussion.js";
import { time } from "../time.js";
import type { RepositoryApi } from "./api.js";
import { author, BODY_LIMIT, text } from "./shapes.js";

const comment = z.object({ id: z.number(), user: author, body: text, created_at: time, updated_at: time }).transform(
  ({ id, user, body, created_at, updated_at }): Comment => ({
    id: String(id),
    author: user,
    createdAt: created_at,
    editedAt: updated_at > created_at ? updated_at : undefined,
    ...splitMarker(body),
  }),
);

/** Issues and pull requests share their numbers and their comments. */
export function discussionOf({ rest, list, root }: RepositoryApi, number: number): Discussion {
  const path = `${root}/issues/${number}/comments`;
  const marked = (body: string, marker: string) => ({ body: withMarker(body, marker, BODY_LIMIT) });
  return {
    list: () => list({ path }, z.array(comment)),
    create: async (body, marker) => (await rest({ method: "POST", path, json: marked(body, marker) })).as(comment),
    async edit(id, body, marker) {
      const path = `${root}/issues/comments/${encodeURIComponent(id)}`;
      await rest({ method: "PATCH", path, json: marked(body, marker) });
    },
  };
}
