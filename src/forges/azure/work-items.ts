import { z } from "zod";
import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { Account } from "../../ports/discussion.js";
import type { Tracker } from "../../ports/tracker.js";
import { listEach, statusLabels } from "../forge-issues.js";
import { asListed, sameName } from "../web-address.js";
import { projectOf, workItemAt } from "./addresses.js";
import type { AzureApi } from "./api.js";
import { canWrite } from "./people.js";
import { repositoryApi } from "./repository-api.js";
import { identity } from "./shapes.js";
import { workItemDiscussion } from "./work-item-comments.js";
import { criteriaOf, linkLineOf, tagsOf, textOf, ticketIdOf, workItemText } from "./work-item-fields.js";
import { readHistory } from "./work-item-history.js";
import { attachmentsOf, linksOf, relation } from "./work-item-relations.js";
import { createStates, waitingIn } from "./work-item-states.js";

const workItem = workItemText.extend({
  rev: z.number(),
  fields: workItemText.shape.fields.extend({
    "System.WorkItemType": z.string(),
    "System.State": z.string(),
    "System.CreatedBy": identity,
  }),
  relations: z.array(relation).nullish(),
});
type WorkItem = z.output<typeof workItem>;

export function azureWorkItems(
  api: AzureApi,
  { name, settings }: Connection<ForgeSettings>,
  self: () => Promise<Account>,
): Tracker {
  const projects = settings.repositories.map(projectOf);
  const states = createStates(api);

  async function fetchItem(id: string): Promise<WorkItem> {
    const { project, path } = place(id);
    const item = (await api.send({ path, query: { $expand: "relations" } })).as(workItem);
    if (sameName(item.fields["System.TeamProject"], project)) return item;
    throw new RemoteError("not_found", `Work item ${item.id} is not in the project ${project}.`);
  }

  return {
    name,
    self,

    locate(url) {
      const found = workItemAt(settings.url, url);
      return found && ticketIdOf(asListed(found.project, projects), found.number);
    },

    async read(id) {
      const { project, path } = place(id);
      const item = await fetchItem(id);
      const text = textOf(item);
      const relations = item.relations ?? [];
      const repository = repositoryOf(item, settings.repositories);
      return {
        id,
        url: `${api.url}/${encodeURIComponent(project)}/_workitems/edit/${item.id}`,
        ...text,
        open: await states.isOpen(item.fields),
        author: item.fields["System.CreatedBy"],
        acceptanceCriteria: criteriaOf(item),
        repository: repository === undefined ? undefined : { forge: name, path: repository },
        ...(await readHistory(api, path, settings.label, await self())),
        links: await linksOf(api, project, relations),
        attachments: attachmentsOf(api, project, relations, text.body),
      };
    },

    waiting(onRefusal) {
      const distinct = new Set(projects.map((each) => asListed(each, projects)));
      return listEach(distinct, (project) => waitingIn(api, states, project, settings.label), onRefusal);
    },

    discussion: (id) => workItemDiscussion(api, place(id).path, self),

    async maySteer(id, account) {
      const repository = repositoryOf(await fetchItem(id), settings.repositories);
      return repository !== undefined && canWrite(repositoryApi(api, repository), account);
    },

    async move(id, progress) {
      const wanted = statusLabels(settings.statuses, progress)?.add;
      if (!wanted) return;
      const { rev, fields } = await fetchItem(id);
      const state = await states.named(fields, wanted);
      if (!state || state === fields["System.State"]) return;
      const json = [
        { op: "test", path: "/rev", value: rev },
        { op: "add", path: "/fields/System.State", value: state },
      ];
      // The process's rules may forbid the step (400), or a person may have just changed the item (409, 412).
      const headers = { "content-type": "application/json-patch+json" };
      await api.send({ method: "PATCH", path: place(id).path, headers, json, accept: [400, 409, 412] });
    },

    linkLine: ({ id }) => linkLineOf(place(id).number),
  };
}

/** A project's name may hold spaces, but no `#`. */
function place(id: string): { project: string; number: number; path: string } {
  const [, project, number] = /^([^#/.][^#/]*)#(\d{1,10})$/.exec(id) ?? [];
  if (!project) throw new RemoteError("not_found", `${id} names no work item.`, "Write it as PROJECT#12.");
  return { project, number: Number(number), path: `/${encodeURIComponent(project)}/_apis/wit/workitems/${number}` };
}

/** The one that a `repo:NAME` tag chooses, else the project's only listed one, else the one named like the project. */
function repositoryOf({ fields }: WorkItem, listed: readonly string[]): string | undefined {
  const project = fields["System.TeamProject"];
  const own = listed.filter((path) => sameName(projectOf(path), project));
  const tagged = tagsOf(fields["System.Tags"]).flatMap((tag) => /^repo:\s*([^/]+)$/i.exec(tag)?.[1] ?? []);
  if (tagged.length > 1) return undefined;
  if (own.length === 0) return `${project}/${tagged[0] ?? project}`;
  if (tagged.length === 1) return own.find((path) => sameName(path, `${project}/${tagged[0]}`));
  return own.length === 1 ? own[0] : undefined;
}
