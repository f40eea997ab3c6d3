import { createHmac, randomBytes, randomUUID } from "node:crypto";
import type { Delivery } from "../../../src/ports/webhook.js";

export const PATH = "acme/web/shop";
export const PROJECT_ID = 77;
export const USERS = {
  agent: { id: 11, username: "project_77_bot", access_level: 30 },
  writer: { id: 12, username: "writer", access_level: 40 },
  reviewer: { id: 13, username: "re.viewer", access_level: 30 },
  outsider: { id: 14, username: "outsider", access_level: 20 },
};
export type User = (typeof USERS)["agent"];

export interface Note {
  id: number;
  discussion: string;
  type: "DiffNote" | "DiscussionNote" | null;
  body: string;
  author: User;
  created_at: string;
  updated_at: string;
  system: boolean;
  internal: boolean;
  resolved?: boolean;
  resolved_by?: User;
  awards?: { name: string; user: User }[];
  position?: { new_path: string; old_path: string; new_line: number | null; old_line?: number };
}

/** An issue or a merge request. */
export interface Item {
  kind: "issue" | "merge_request";
  id: number;
  iid: number;
  title: string;
  description: string | null;
  state: "opened" | "closed" | "merged";
  author: User;
  labels: string[];
  assignees: User[];
  created_at: string;
  updated_at: string;
  notes: Note[];
  labelEvents: object[];
  /** The fields that only one kind has. */
  fields: Record<string, unknown>;
}

export interface Job {
  id: number;
  kind: "job" | "bridge" | "status";
  name: string;
  status: string;
  allow_failure?: boolean;
  description?: string;
  retried?: boolean;
  log?: string;
  downstream?: Pipeline;
}

export interface Pipeline {
  id: number;
  project_id: number;
  sha: string;
  ref: string;
  status: string;
  source: string;
  jobs: Job[];
}

export const newCommit = () => randomBytes(20).toString("hex");

/** A secret that starts with `whsec_` signs; any other is sent as it is. */
export function signed({ headers, body }: Delivery, secret: string | undefined, at = Date.now()): Delivery {
  const { "x-gitlab-token": _token, "webhook-signature": _signature, ...rest } = headers;
  if (!secret?.startsWith("whsec_")) return { headers: { ...rest, ...(secret && { "x-gitlab-token": secret }) }, body };
  const timestamp = String(Math.floor(at / 1000));
  const hmac = createHmac("sha256", Buffer.from(secret.slice(6), "base64"));
  const digest = hmac.update(`${headers["webhook-id"]}.${timestamp}.`).update(body).digest("base64");
  return { headers: { ...rest, "webhook-timestamp": timestamp, "webhook-signature": `v1,${digest}` }, body };
}

/** One project on a GitLab server, and what happens in it, whether through the API or in a browser. */
export class FakeProject {
  readonly items: Item[] = [];
  readonly pipelines: Pipeline[] = [];
  readonly deliveries: Delivery[] = [];
  readonly branches = new Map([["main", newCommit()]]);
  readonly parents = new Map<string, string[]>();
  readonly uploads = new Map<string, string>();
  /** Every quick action that was run, such as `/merge`. */
  readonly quickActions: string[] = [];
  readonly token = { scopes: ["api"], expires_at: null as string | null };
  /** Whether a merge request's diff shows a line of the new file. */
  shows = (_path: string, _line: number) => true;
  isEmpty = false;
  isProtected = false;
  hasConflicts = false;
  url = "";
  #lastId = 1000;
  #clock = Date.now();

  constructor(readonly secret: string) {}

  nextId = () => ++this.#lastId;
  now = () => new Date(++this.#clock).toISOString();
  wait(milliseconds: number) {
    this.#clock += milliseconds;
  }

  find(kind: Item["kind"], iid: number) {
    return this.items.find((item) => item.kind === kind && item.iid === iid);
  }

  deliver(object_kind: string, user: User, payload: object) {
    const sender = object_kind === "push" ? { user_id: user.id, user_username: user.username } : { user };
    const project = { id: PROJECT_ID, path_with_namespace: PATH };
    const body = Buffer.from(JSON.stringify({ object_kind, ...sender, project, ...payload }));
    const id = randomUUID();
    this.deliveries.push(signed({ headers: { "webhook-id": id, "idempotency-key": id }, body }, this.secret));
  }

  changed(item: Item, by: User, changes: object = {}) {
    item.updated_at = this.now();
    const absolute = (_: string, opening: string, path: string) =>
      `${opening}${this.url}${path.startsWith("/uploads/") ? `/${PATH}` : ""}/${path.replace(/^\//, "")}`;
    const description = item.description?.replace(/(!\[.*?\]\()(?!https?:)([^)]+)/g, absolute) ?? null;
    this.deliver(item.kind, by, {
      object_attributes: { id: item.id, iid: item.iid, title: item.title, description },
      changes,
    });
  }

  push(branch: string) {
    const commit = newCommit();
    this.branches.set(branch, commit);
    this.deliver("push", USERS.writer, { ref: `refs/heads/${branch}`, after: commit });
    return commit;
  }

  open(kind: Item["kind"], author: User, title: string, description: string | null, fields: Item["fields"] = {}) {
    const iid = 1 + this.items.filter((item) => item.kind === kind).length;
    const times = { created_at: this.now(), updated_at: this.now() };
    const lists = { labels: [], assignees: [], notes: [], labelEvents: [] };
    const item: Item = {
      kind,
      id: this.nextId(),
      iid,
      title,
      description,
      state: "opened",
      author,
      fields,
      ...times,
      ...lists,
    };
    this.items.push(item);
    item.description = description && this.runQuickActions(item, author, description);
    this.changed(item, author);
    return item;
  }

  /** Stricter than GitLab, which spares code blocks and quotes. Gives the text without its commands. */
  runQuickActions(item: Item, by: User, text: string) {
    const lines = text
      .replaceAll("\r", "")
      .replace(/^[\0\t\n\v\f ]+/, "")
      .split("\n");
    const isCommand = (line: string) => /^\/(merge|approve|close|label|assign|ready)( |\s*$)/i.test(line);
    for (const line of lines.filter(isCommand)) {
      const command = line.toLowerCase().split(/\s/)[0] ?? "";
      this.quickActions.push(command);
      if (command === "/close" || command === "/merge") this.end(item, by, command === "/close" ? "closed" : "merged");
    }
    return lines
      .filter((line) => !isCommand(line))
      .join("\n")
      .trimEnd();
  }

  end(item: Item, by: User, state: "closed" | "merged") {
    item.state = state;
    const closed = { closed_at: this.now(), closed_by: by };
    const merged = { merged_at: this.now(), merge_user: by, merge_commit_sha: newCommit() };
    Object.assign(item.fields, state === "closed" ? closed : merged);
    this.changed(item, by);
  }

  note(item: Item, author: User, text: string, more: Partial<Note> = {}) {
    const body = more.system ? text : this.runQuickActions(item, author, text);
    const base = { id: this.nextId(), discussion: newCommit(), type: null, system: false, internal: false };
    const created_at = this.now();
    const note: Note = { ...base, body, author, created_at, updated_at: created_at, ...more };
    item.notes.push(note);
    const object_attributes = { id: note.id, note: body, description: body };
    if (!note.system) this.deliver("note", author, { object_attributes, [item.kind]: { iid: item.iid } });
    return note;
  }

  label(item: Item, user: User, name: string, present: boolean) {
    if (item.labels.includes(name) === present) return;
    item.labels = present ? [...item.labels, name] : item.labels.filter((label) => label !== name);
    const action = present ? "add" : "remove";
    item.labelEvents.push({ id: this.nextId(), user, created_at: this.now(), action, label: { name } });
    this.changed(item, user, { labels: { current: item.labels.map((title) => ({ title })) } });
  }

  addPipeline(sha: string, ref: string, more: Partial<Pipeline> = {}) {
    const base = { id: this.nextId(), project_id: PROJECT_ID, status: "running", source: "push" };
    const pipeline: Pipeline = { ...base, sha, ref, jobs: [], ...more };
    this.pipelines.push(pipeline);
    return pipeline;
  }

  /** It replaces an earlier attempt of the same name. */
  addJob(pipeline: Pipeline, job: Pick<Job, "name" | "status"> & Partial<Job>) {
    for (const earlier of pipeline.jobs) earlier.retried ||= earlier.name === job.name;
    const added: Job = { id: this.nextId(), kind: "job", ...job };
    pipeline.jobs.push(added);
    const { id, sha, ref } = pipeline;
    this.deliver("pipeline", USERS.agent, { object_attributes: { id, iid: 1, sha, ref }, merge_request: null });
    return added;
  }
}
