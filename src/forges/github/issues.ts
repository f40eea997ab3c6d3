import { z } from "zod";
import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import type { Tracker } from "../../ports/tracker.js";
import { listEach, splitIssueId, statusLabels } from "../forge-issues.js";
import { time } from "../time.js";
import { asListed, segmentsBelow } from "../web-address.js";
import { discussionOf } from "./comments.js";
import type { Identity } from "./identity.js";
import { linksOf } from "./issue-links.js";
import { readIssue } from "./read-issue.js";
import { addLabel, canWrite, repositoryApi } from "./repository.js";
import { attachmentsOf } from "./uploads.js";

const listed = z.object({ number: z.number(), updated_at: time, pull_request: z.unknown().optional() });

export function githubIssues(identity: Identity, { name, settings, variables }: Connection<ForgeSettings>): Tracker {
  function place(id: string) {
    const { path, number } = splitIssueId(id);
    return { path, number, api: repositoryApi(identity, path) };
  }

  async function waitingIn(path: string): Promise<{ id: string; updatedAt: number }[]> {
    const api = repositoryApi(identity, path);
    const having = (filter: Record<string, string>) =>
      api.list({ path: `${api.root}/issues`, query: { state: "open", ...filter } }, z.array(listed));
    const labelled = await having({ labels: settings.label });
    // An App cannot be assigned.
    const assigned = identity.isApp ? [] : await having({ assignee: (await identity.self()).name });
    const issues = [...labelled, ...assigned].filter(({ pull_request }) => !pull_request);
    const times = new Map(issues.map(({ number, updated_at }) => [`${path}#${number}`, updated_at]));
    return [...times].map(([id, updatedAt]) => ({ id, updatedAt }));
  }

  return {
    name,
    self: identity.self,

    locate(url) {
      const [owner, repository, kind, number = ""] = segmentsBelow(settings.url, url) ?? [];
      if (kind !== "issues" || !/^\d+$/.test(number)) return undefined;
      return `${asListed(`${owner}/${repository}`, settings.repositories)}#${Number(number)}`;
    },

    async read(id) {
      const { api, path, number } = place(id);
      const { html, isPrivate, ...issue } = await readIssue(api, number, settings.label, await identity.self());
      // With the token, a public issue could name another repository's private file and have it published.
      const token = isPrivate ? async () => (await identity.access(api.owner, api.name).grant()).token : undefined;
      return {
        id,
        ...issue,
        repository: { forge: name, path },
        acceptanceCriteria: [],
        links: await linksOf(api, number, issue.body),
        attachments: attachmentsOf(html, { webUrl: settings.url, variables, token }),
      };
    },

    waiting: (onRefusal) => listEach(settings.repositories, waitingIn, onRefusal),

    discussion: (id) => discussionOf(place(id).api, place(id).number),
    maySteer: async (id, account) => canWrite(place(id).api, account),

    async move(id, progress) {
      const change = statusLabels(settings.statuses, progress);
      if (!change) return;
      const { api, number } = place(id);
      await addLabel(api, number, change.add);
      for (const label of change.remove) {
        const path = `${api.root}/issues/${number}/labels/${encodeURIComponent(label)}`;
        await api.rest({ method: "DELETE", path, accept: [404] });
      }
    },

    linkLine: ({ id }) => `Closes ${id}`,
  };
}
