import { splitMarker, withMarker } from "../../domain/marker.js";
import type { Comment, Discussion } from "../../ports/discussion.js";
import type { GitlabApi } from "./api.js";
import { type Note, note } from "./shapes.js";

/** Under GitLab's mebibyte in any script. */
const BODY_LIMIT = 300_000;

/**
 * GitLab runs a line such as `/merge` with the poster's rights, and drops some characters before it looks.
 * A zero-width space keeps the line text. A comment in code, which opens with two slashes or a star, is no command.
 */
export function withoutQuickActions(text: string): string {
  const lines = text.replace(/\r\n?/g, "\n").replaceAll("\0", "");
  return lines.replace(/^([ \t\v\f]*)\/(?![/*>])/gm, "$1\u200B/");
}

/** Every description and note goes through here. */
export const markedBody = (body: string, marker: string): string =>
  withMarker(withoutQuickActions(body), marker, BODY_LIMIT);

/** An internal note is left out, since what the agent reads may end up in a public merge request. */
export const isPublicComment = ({ system, internal }: Note): boolean => !system && !internal;

/** A note can be updated with no change to its text, as when its thread is resolved. The API does not tell which. */
export const toComment = ({ id, author, body, created_at, updated_at }: Note): Comment => ({
  id: String(id),
  author,
  createdAt: created_at,
  editedAt: updated_at > created_at ? updated_at : undefined,
  ...splitMarker(body),
});

/** `route` is that of an issue or a merge request. Oldest first. */
export const readNotes = (api: GitlabApi, route: string): Promise<Note[]> =>
  api.list({ path: `${route}/notes`, query: { order_by: "created_at", sort: "asc" } }, note);

export function gitlabDiscussion(api: GitlabApi, route: string): Discussion {
  return {
    list: async () =>
      (await readNotes(api, route)).filter((each) => isPublicComment(each) && each.type !== "DiffNote").map(toComment),
    async create(body, marker) {
      const json = { body: markedBody(body, marker) };
      return toComment((await api.send({ method: "POST", path: `${route}/notes`, json })).as(note));
    },
    async edit(id, body, marker) {
      const json = { body: markedBody(body, marker) };
      await api.send({ method: "PUT", path: `${route}/notes/${encodeURIComponent(id)}`, json });
    },
  };
}
