import { visibleMarkdown } from "../../domain/visible-markdown.js";
import type { Attachment } from "../../ports/tracker.js";
import { fileNameIn, mediaTypeOf } from "../forge-issues.js";
import type { GitlabApi } from "./api.js";

const UPLOAD = /(?:\]\(|\ssrc=["'])(?:\/-\/project\/\d+)?\/uploads\/([0-9a-f]{32})\/([^\s()/?#"']{1,800})(?=[\s)"'])/g;
const ABSOLUTE_UPLOAD = /\]\((https?:[^\s()[\]]{1,500}?)(?=\/uploads\/[0-9a-f]{32}\/)/g;

/** A webhook makes links to uploads absolute, and the API does not. This gives both the same text. */
export function withRelativeUploads(description: string, forgeUrl: string): string {
  const root = forgeUrl.replace(/\/?$/, "/");
  return description.replace(ABSOLUTE_UPLOAD, (link, address: string) => (address.startsWith(root) ? "](" : link));
}

/** GitLab keeps no list of an issue's files: they are the uploads that its description links. */
export function attachmentsOf(api: GitlabApi, route: string, description: string): Attachment[] {
  const uploads = [...visibleMarkdown(description).matchAll(UPLOAD)];
  const files = new Map(uploads.map(([, secret, name = ""]) => [secret, fileNameIn(name)]));
  return [...files].map(([secret, name]) => ({
    name,
    mediaType: mediaTypeOf(name),
    async read(maxBytes) {
      const path = `${route}/uploads/${secret}/${encodeURIComponent(name.toWellFormed())}`;
      const { body } = await api.send({ path, headBytes: maxBytes + 1 });
      return body.length > maxBytes ? undefined : body;
    },
  }));
}
