import { z } from "zod";
import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { Attachment, TrackedTicket, Tracker, Trigger } from "../../ports/tracker.js";
import { latestTrigger, listEach, mediaTypeOf, splitIssueId, statusLabels } from "../forge-issues.js";
import { time } from "../time.js";
import { asListed, sameName, segmentsBelow } from "../web-address.js";
import { canWrite } from "./access.js";
import { type GiteaApi, repositoryRoute } from "./api.js";
import { giteaDiscussion } from "./comments.js";
import { addLabel } from "./labels.js";
import { account, label, listOf, someone, timelineEvent } from "./shapes.js";

const asset = z.object({ name: z.string(), size: z.number(), uuid: z.uuid(), created_at: time });
const issue = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: z.string(),
  state: z.string(),
  user: someone,
  labels: listOf(label),
  assignees: listOf(account),
  assets: listOf(asset),
  updated_at: time,
  pull_request: z.unknown().optional(),
  repository: z.object({ id: z.number() }),
});
type Issue = z.output<typeof issue>;
const linkedIssue = issue.pick({ number: true, title: true }).extend({ repository: issue.shape.repository.nullish() });

export function giteaIssues(api: GiteaApi, { name, settings }: Connection<ForgeSettings>): Tracker {
  const hasLabel = ({ labels }: Issue): boolean => labels.some((each) => sameName(each.name, settings.label));
  const isAssigned = ({ assignees }: Issue, selfId: string): boolean => assignees.some(({ id }) => id === selfId);

  function place(id: string) {
    const { path, number } = splitIssueId(id);
    const route = repositoryRoute(path);
    return { path, number, route, issuePath: `${route}/issues/${number}` };
  }

  async function triggerOf(found: Issue, issuePath: string): Promise<Trigger | undefined> {
    const self = await api.self();
    const [labelled, assigned] = [hasLabel(found), isAssigned(found, self.id)];
    if (!labelled && !assigned) return undefined;
    const events = await api.list({ path: `${issuePath}/timeline` }, timelineEvent);
    const givings = events.filter((event) =>
      event.type === "label"
        ? labelled && event.body === "1" && sameName(event.label?.name ?? "", settings.label)
        : assigned && event.type === "assignees" && !event.removed_assignee && event.assignee?.id === self.id,
    );
    return latestTrigger(givings.map(({ id, user, created_at }) => ({ id: String(id), by: user, at: created_at })));
  }

  async function linksOf(found: Issue, id: string): Promise<TrackedTicket["links"]> {
    const { path, issuePath } = place(id);
    const links = [];
    for (const [list, relation] of Object.entries({ dependencies: "is blocked by", blocks: "blocks" })) {
      // Dependencies can be switched off. Those in other repositories may be private, so their titles stay there.
      const response = await api.send({ path: `${issuePath}/${list}`, query: { limit: 50 }, accept: [404] });
      const own = (response.status === 404 ? [] : response.as(listOf(linkedIssue))).filter(
        ({ repository }) => repository?.id === found.repository.id,
      );
      links.push(...own.map(({ number, title }) => ({ id: `${path}#${number}`, title, relation })));
    }
    return links;
  }

  const toAttachment = ({ name: fileName, size, uuid, created_at }: z.output<typeof asset>): Attachment => ({
    name: fileName,
    mediaType: mediaTypeOf(fileName),
    createdAt: created_at,
    async read(maxBytes) {
      if (size > maxBytes) return undefined;
      return (await api.send({ path: `${settings.url.replace(/\/$/, "")}/attachments/${uuid}` })).body;
    },
  });

  async function waitingIn(path: string): Promise<{ id: string; updatedAt: number }[]> {
    const self = await api.self();
    const having = (filter: object): Promise<Issue[]> =>
      api.list({ path: `${repositoryRoute(path)}/issues`, query: { state: "open", type: "issues", ...filter } }, issue);
    // Gitea drops a filter whose label it does not know, and answers with every issue.
    const found = [...(await having({ labels: settings.label })), ...(await having({ assigned_by: self.name }))];
    const given = found.filter((each) => hasLabel(each) || isAssigned(each, self.id));
    const times = new Map(given.map((each) => [`${path}#${each.number}`, each.updated_at]));
    return [...times].map(([id, updatedAt]) => ({ id, updatedAt }));
  }

  return {
    name,
    self: api.self,

    locate(url) {
      const [owner, repository, kind, number = ""] = segmentsBelow(settings.url, url) ?? [];
      if (kind !== "issues" || !/^\d+$/.test(number)) return undefined;
      return `${asListed(`${owner}/${repository}`, settings.repositories)}#${Number(number)}`;
    },

    async read(id) {
      const { path, issuePath } = place(id);
      const found = await api.get(issuePath, issue);
      if (found.pull_request) throw new RemoteError("not_found", `${id} is a pull request, not an issue.`);
      return {
        id,
        url: found.html_url,
        title: found.title,
        body: found.body,
        open: found.state === "open",
        author: found.user,
        acceptanceCriteria: [],
        repository: { forge: name, path },
        trigger: await triggerOf(found, issuePath),
        // The timeline omits edits of the body, so any change to the issue may have been one.
        // Besides those with write access, only the author may edit.
        lastEdit: { at: found.updated_at, presumedBy: found.user },
        links: await linksOf(found, id),
        attachments: found.assets.map(toAttachment),
      };
    },

    waiting: (onRefusal) => listEach(settings.repositories, waitingIn, onRefusal),

    discussion: (id) => giteaDiscussion(api, place(id).route, place(id).number),
    maySteer: async (id, person) => canWrite(api, place(id).route, person),

    async move(id, progress) {
      const change = statusLabels(settings.statuses, progress);
      if (!change) return;
      const { route, number, issuePath } = place(id);
      await addLabel(api, route, number, change.add);
      for (const each of await api.get(`${issuePath}/labels`, listOf(label))) {
        if (!change.remove.some((old) => sameName(old, each.name))) continue;
        await api.send({ method: "DELETE", path: `${issuePath}/labels/${each.id}` });
      }
    },

    linkLine: ({ id }) => `Closes ${id}`,
  };
}
