import { z } from "zod";
import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import type { Account } from "../../ports/discussion.js";
import type { TrackedTicket, Tracker, Trigger } from "../../ports/tracker.js";
import { latestTrigger, listEach, splitIssueId, statusLabels } from "../forge-issues.js";
import { time } from "../time.js";
import { sameName } from "../web-address.js";
import { canWrite } from "./access.js";
import { locateProject } from "./addresses.js";
import { type GitlabApi, projectRoute } from "./api.js";
import { gitlabDiscussion, readNotes } from "./notes.js";
import { account, type Note, text } from "./shapes.js";
import { attachmentsOf, withRelativeUploads } from "./uploads.js";

const EDIT_NOTE = /^(?:<p>)?changed (?:title from|the description)/;
const TICK_NOTE = /^marked the (?:checklist item|task) /;

const issue = z.object({
  iid: z.number(),
  project_id: z.number(),
  web_url: z.string(),
  title: z.string(),
  description: text,
  state: z.string(),
  confidential: z.boolean(),
  author: account,
  labels: z.array(z.string()),
  assignees: z.array(account),
  created_at: time,
  updated_at: time,
});
type Issue = z.output<typeof issue>;

const linkedIssue = issue
  .pick({ iid: true, project_id: true, title: true, confidential: true })
  .extend({ link_type: z.string() });
const labelEvent = z.object({
  id: z.number(),
  user: account.nullish(),
  created_at: time,
  action: z.string(),
  label: z.object({ name: z.string() }).nullish(),
});

function issueRoute(id: string): string {
  const { path, number } = splitIssueId(id);
  return `${projectRoute(path)}/issues/${number}`;
}

export function gitlabIssues(api: GitlabApi, { name, settings }: Connection<ForgeSettings>): Tracker {
  async function labelling(found: Issue, id: string): Promise<Trigger | undefined> {
    if (!found.labels.includes(settings.label)) return undefined;
    const events = await api.list({ path: `${issueRoute(id)}/resource_label_events` }, labelEvent);
    const last = events
      .filter(({ action, label }) => action === "add" && label?.name === settings.label)
      .sort((a, b) => b.id - a.id)[0];
    return last?.user ? { id: `label:${last.id}`, by: last.user, at: last.created_at } : undefined;
  }

  /** The title of a confidential issue, or of another project's, must not reach a merge request. */
  async function linksOf(found: Issue, id: string): Promise<TrackedTicket["links"]> {
    return (await api.get(`${issueRoute(id)}/links`, z.array(linkedIssue)))
      .filter(({ project_id, confidential }) => project_id === found.project_id && !confidential)
      .map(({ iid, title, link_type }) => ({
        id: `${splitIssueId(id).path}#${iid}`,
        title,
        relation: link_type.replaceAll("_", " "),
      }));
  }

  return {
    name,
    self: api.self,

    locate(url) {
      const { path, page = [] } = locateProject(settings, url) ?? {};
      const number = /^(?:issues(?:\/incident)?|work_items)\/(\d+)(?:\/|$)/.exec(page.join("/"))?.[1];
      return number && `${path}#${Number(number)}`;
    },

    async read(id) {
      const { path } = splitIssueId(id);
      const found = await api.get(issueRoute(id), issue);
      // Read after the text, so that no edit that is in the text can be missing here.
      const history = (await readNotes(api, issueRoute(id))).filter(({ system }) => system);
      const body = withRelativeUploads(found.description, settings.url);
      return {
        id,
        url: found.web_url,
        title: found.title,
        body,
        open: found.state === "opened",
        author: found.author,
        confidential: found.confidential,
        acceptanceCriteria: [],
        repository: { forge: name, path },
        trigger: latestTrigger([await labelling(found, id), assignment(found, history, await api.self())]),
        lastEdit: lastEdit(found, history),
        links: await linksOf(found, id),
        attachments: attachmentsOf(api, projectRoute(path), body),
      };
    },

    async waiting(onRefusal) {
      const filters = [{ labels: settings.label }, { assignee_id: (await api.self()).id }];
      const waitingIn = async (path: string) => {
        const times = new Map<string, number>();
        for (const filter of filters) {
          const request = { path: `${projectRoute(path)}/issues`, query: { state: "opened", ...filter } };
          for (const { iid, updated_at } of await api.list(request, issue)) times.set(`${path}#${iid}`, updated_at);
        }
        return [...times].map(([id, updatedAt]) => ({ id, updatedAt }));
      };
      return listEach(settings.repositories, waitingIn, onRefusal);
    },

    discussion: (id) => gitlabDiscussion(api, issueRoute(id)),
    maySteer: async (id, person) => canWrite(api, splitIssueId(id).path, person),

    async move(id, progress) {
      const change = statusLabels(settings.statuses, progress);
      if (!change) return;
      const json = { add_labels: change.add, remove_labels: change.remove.join(",") };
      await api.send({ method: "PUT", path: issueRoute(id), json });
    },

    linkLine: ({ id }) => `Closes ${id}`,
  };
}

/**
 * An edit that ticks a box gets only the note about that box, whatever else it changes. Yet a click on a box vouches
 * for nobody else's text, so an editor is named only if they alone wrote and ticked.
 */
function lastEdit(found: Issue, history: readonly Note[]): TrackedTicket["lastEdit"] {
  const index = history.findLastIndex(({ body }) => EDIT_NOTE.test(body));
  const ticks = history.slice(index + 1).filter(({ body }) => TICK_NOTE.test(body));
  const last = ticks.at(-1) ?? history[index];
  const writer = history[index]?.author ?? found.author;
  return last && { at: last.created_at, by: ticks.every(({ author }) => author.id === writer.id) ? writer : undefined };
}

/** Only a system note tells who assigned, such as "assigned to @a and @b and unassigned @c". */
function assignment(found: Issue, history: readonly Note[], self: Account): Trigger | undefined {
  if (!found.assignees.some(({ id }) => id === self.id)) return undefined;
  const notes = history.filter(({ body }) => body.startsWith("assigned to @"));
  // An issue that was opened with its assignees may have no note.
  if (notes.length === 0) return { id: "opened", by: found.author, at: found.created_at };
  const last = notes.findLast(({ body }) => {
    const added = body.split(/ (?:unassigned|additionally to) @/)[0]?.match(/(?<=@)[\w.-]+/g) ?? [];
    return added.some((username) => sameName(username, self.name));
  });
  return last && { id: `note:${last.id}`, by: last.author, at: last.created_at };
}
