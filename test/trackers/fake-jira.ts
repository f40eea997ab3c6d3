import type { Delivery } from "../../src/ports/webhook.js";
import { type AdfNode, plainText } from "../../src/trackers/jira/adf.js";
import { adfFaults } from "./adf-rules.js";
import { parseJql } from "./fake-jql.js";
import { ACTORS, type Actor, type Answer, FakeTracker, hmac, PAGE, type Received } from "./fake-tracker.js";

export const JIRA = { user: "agent@example.com", token: "jira-token", limit: 32_767 };

/** By status, where its transitions lead. Closing asks for a resolution. */
const WORKFLOW: Readonly<Record<string, readonly string[]>> = {
  "To Do": ["In Progress"],
  "In Progress": ["To Do", "In Review"],
  "In Review": ["Done"],
};

interface Issue {
  readonly id: string;
  readonly key: string;
  readonly fields: Record<string, unknown>;
  labels: string[];
  status: string;
  assignee?: Actor;
  readonly histories: object[];
  readonly comments: { id: string; author: object; body: unknown; created: string; updated: string }[];
}

const refusal = (status: number, message: string): Answer => ({
  status,
  body: { errorMessages: [message], errors: {} },
});

export class FakeJira extends FakeTracker {
  /** Permissions that the agent's account does not have. */
  readonly lacks: string[] = [];
  readonly issues: Issue[] = [];
  readonly files: Uint8Array[] = [];
  administersProject = true;

  constructor(readonly isCloud: boolean) {
    super();
  }

  /** Data Center is often served below a path. */
  get site(): string {
    return this.isCloud ? this.url : `${this.url}/jira`;
  }

  readonly idOf = (actor: Actor): string => `${this.isCloud ? "557058:" : "JIRAUSER"}${ACTORS.indexOf(actor)}`;

  /** The outsider's user name is the start of the writer's. */
  user(actor: Actor) {
    const name = actor === "outsider" ? "write" : actor;
    return this.isCloud
      ? { accountId: this.idOf(actor), displayName: actor }
      : { key: this.idOf(actor), name, displayName: actor };
  }

  readonly now = (): string => new Date(this.tick()).toISOString().replace("Z", "+0000");

  rich(text: string): unknown {
    return this.isCloud
      ? { type: "doc", version: 1, content: [{ type: "paragraph", content: [{ type: "text", text }] }] }
      : text;
  }

  issue(key: string): Issue {
    const issue = this.issues.find((each) => each.key === key);
    if (!issue) throw new Error(`There is no ${key}.`);
    return issue;
  }

  open(by: Actor, summary: string, description: string, project = "SHOP"): string {
    const number = this.issues.length + 1;
    const created = this.now();
    const fields = { summary, description: this.rich(description), creator: this.user(by), created, updated: created };
    const key = `${project}-${number}`;
    this.issues.push({ id: `1000${number}`, key, fields, labels: [], status: "To Do", histories: [], comments: [] });
    return key;
  }

  /** Records a change that the caller has made. */
  record(
    key: string,
    by: Actor,
    change: { field: string; fieldId?: string; to?: string; before?: string; after?: string },
  ): void {
    const issue = this.issue(key);
    const { field, fieldId = field, to = null, before = null, after = null } = change;
    const items = [{ field, ...(this.isCloud && { fieldId }), from: null, to, fromString: before, toString: after }];
    const id = String(issue.histories.length + 1);
    issue.fields.updated = this.now();
    issue.histories.push({ id, author: this.user(by), created: issue.fields.updated, items });
    this.announce({ webhookEvent: "jira:issue_updated", user: this.user(by), changelog: { id, items } }, issue);
  }

  comment(key: string, by: Actor, body: unknown) {
    const issue = this.issue(key);
    const created = this.now();
    const comment = { id: String(issue.comments.length + 1), author: this.user(by), body, created, updated: created };
    issue.comments.push(comment);
    // Data Center's event about a comment names no issue, and comes with a second one that does.
    this.announce({ webhookEvent: "comment_created", comment }, this.isCloud ? issue : undefined);
    if (!this.isCloud) this.announce({ webhookEvent: "jira:issue_updated", user: comment.author, comment }, issue);
    return comment;
  }

  attach(key: string, by: Actor, filename: string, mimeType: string, bytes: Uint8Array): void {
    const { fields } = this.issue(key);
    const id = String(this.files.push(bytes) - 1);
    const content = `${this.site}/secure/attachment/${id}/${encodeURIComponent(filename)}`;
    const file = { id, filename, mimeType, size: bytes.length, content, author: this.user(by), created: this.now() };
    fields.attachment = [fields.attachment ?? [], file].flat();
  }

  sign(delivery: Delivery, secret: string | undefined): Delivery {
    const signature = secret === undefined ? undefined : `sha256=${hmac(delivery, secret)}`;
    return { ...delivery, headers: { ...delivery.headers, "x-hub-signature": signature } };
  }

  private announce(event: object, issue?: Issue): void {
    const payload = { timestamp: Date.now(), issue: issue && this.delivered(issue), ...event };
    this.deliver("x-atlassian-webhook-identifier", payload);
  }

  /** Even Cloud delivers wiki markup. */
  private delivered({ id, key, fields }: Issue) {
    const description = this.isCloud ? plainText(fields.description as AdfNode) : fields.description;
    return { id, key, fields: { summary: fields.summary, description } };
  }

  protected answer(request: Received): Answer {
    const basic = `Basic ${btoa(`${JIRA.user}:${JIRA.token}`)}`;
    const isKnown = request.headers.authorization === (this.isCloud ? basic : `Bearer ${JIRA.token}`);
    const path = request.url.pathname.replace(this.isCloud ? "/rest/api/3" : /^\/jira(?:\/rest\/api\/2)?/, "");
    const query = request.url.searchParams;
    if (path === "/myself") return isKnown ? { body: this.user("agent") } : refusal(401, "You are not authenticated.");
    if (path === "/search" && this.isCloud) return refusal(410, "The requested API has been removed.");
    // A bad token makes an anonymous visitor, who sees nothing.
    if (path === (this.isCloud ? "/search/jql" : "/search")) return this.search(request, isKnown ? this.issues : []);
    if (!isKnown) return refusal(404, "It does not exist or you do not have permission to see it.");
    if (path === "/mypermissions") return this.ownRights(query);
    if (path === "/user/permission/search") return this.editors(query);
    const file = (this.isCloud ? /^\/attachment\/content\/(\d+)$/ : /^\/secure\/attachment\/(\d+)\//).exec(path);
    if (file)
      return this.isCloud && query.get("redirect") !== "false"
        ? { status: 303 }
        : { body: this.files[Number(file[1])] };
    const [, resource, key, part = "", id] = path.split("/");
    const issue = this.issues.find((each) => resource === "issue" && each.key === key);
    return issue
      ? this.aboutIssue(issue, `${request.method} ${part}`, id, request)
      : refusal(404, "Issue does not exist.");
  }

  private ownRights(query: URLSearchParams): Answer {
    if (query.get("projectKey") !== "SHOP") return refusal(404, "Could not find the project.");
    const rights = query.get("permissions")?.split(",") ?? [];
    return {
      body: {
        permissions: Object.fromEntries(rights.map((key) => [key, { havePermission: !this.lacks.includes(key) }])),
      },
    };
  }

  private aboutIssue(issue: Issue, action: string, id: string | undefined, { url, body }: Received): Answer {
    const expand = url.searchParams.get("expand")?.split(",") ?? [];
    const startAt = Number(url.searchParams.get("startAt"));
    const page = (name: string, rows: readonly object[]): Answer => ({
      body: { startAt, maxResults: PAGE, total: rows.length, [name]: rows.slice(startAt, startAt + PAGE) },
    });
    switch (action) {
      case "GET ": {
        const histories = this.isCloud ? issue.histories.slice(-PAGE) : issue.histories;
        const names = expand.includes("names") ? { customfield_1: "Acceptance Criteria" } : undefined;
        const shown = this.shown(issue, url.searchParams.get("fields")?.split(",") ?? []);
        return { body: { ...shown, names, changelog: expand.includes("changelog") ? { histories } : undefined } };
      }
      case "GET changelog":
        return this.isCloud ? page("values", issue.histories) : refusal(404, "No such resource.");
      case "GET comment":
        return page("comments", issue.comments);
      case "POST comment":
      case "PUT comment":
        return this.write(issue, id, JSON.parse(body).body);
      case "GET transitions": {
        const fieldsOf = (name: string) =>
          name === "Done" ? { resolution: { required: true, hasDefaultValue: false } } : {};
        const transitions = (WORKFLOW[issue.status] ?? []).map((name, index) => ({
          id: `${index + 1}1`,
          to: { name },
          fields: expand.includes("transitions.fields") ? fieldsOf(name) : undefined,
        }));
        return { body: { transitions } };
      }
      case "POST transitions": {
        const target = WORKFLOW[issue.status]?.find((_, index) => `${index + 1}1` === JSON.parse(body).transition.id);
        if (!target || target === "Done") return refusal(400, "The transition is not valid, or needs a field.");
        issue.status = target;
        this.record(issue.key, "agent", { field: "status", after: target });
        return { status: 204 };
      }
      default:
        return refusal(405, "Method not allowed.");
    }
  }

  private shown({ id, key, fields, labels, status, assignee }: Issue, wanted: readonly string[]) {
    const all: Record<string, unknown> = {
      ...fields,
      labels,
      assignee: assignee ? this.user(assignee) : null,
      status: { name: status, statusCategory: { key: status === "Done" ? "done" : "indeterminate" } },
    };
    return { id, key, fields: Object.fromEntries(wanted.map((name) => [name, all[name]])) };
  }

  private write(issue: Issue, id: string | undefined, body: string | AdfNode): Answer {
    const isValid = typeof body === "string" ? !this.isCloud : this.isCloud && adfFaults(body).length === 0;
    if (!isValid) return refusal(400, "INVALID_INPUT");
    if ((typeof body === "string" ? body : JSON.stringify(body)).length > JIRA.limit)
      return refusal(400, "CONTENT_LIMIT_EXCEEDED");
    if (!id) return { status: 201, body: this.comment(issue.key, "agent", body) };
    const comment = issue.comments.find((each) => each.id === id);
    return comment ? { body: Object.assign(comment, { body, updated: this.now() }) } : refusal(404, "No such comment.");
  }

  private editors(query: URLSearchParams): Answer {
    if (!this.administersProject) return refusal(403, "You do not have the permission to make this request.");
    const permission = this.isCloud ? "EDIT_ISSUES" : "EDIT_ISSUE";
    if (query.get("permissions") !== permission || !query.has("issueKey")) return refusal(400, "Invalid permission.");
    const matches = (actor: Actor) =>
      this.isCloud ? this.idOf(actor) === query.get("accountId") : actor.startsWith(query.get("username") ?? "");
    return { body: ACTORS.filter((actor) => actor !== "outsider" && matches(actor)).map((actor) => this.user(actor)) };
  }

  private search({ body }: Received, visible: readonly Issue[]): Answer {
    const { jql, fields, startAt = 0, nextPageToken } = JSON.parse(body);
    let found: Issue[];
    try {
      const test = parseJql(jql);
      found = visible.filter((issue) => test((field) => searchable(issue, field)));
    } catch (error) {
      return refusal(400, String(error));
    }
    const start = this.isCloud ? Number(nextPageToken ? atob(nextPageToken) : 0) : startAt;
    const end = start + PAGE;
    const issues = found.slice(start, end).map((issue) => (fields ? this.shown(issue, fields) : { id: issue.id }));
    if (!this.isCloud) return { body: { issues, startAt, maxResults: PAGE, total: found.length } };
    return { body: { issues, ...(end < found.length && { nextPageToken: btoa(String(end)) }) } };
  }
}

function searchable({ key, labels, status, assignee }: Issue, field: string): readonly string[] {
  const values = {
    key: [key],
    project: key.split("-", 1),
    labels,
    status: [status],
    statuscategory: [status],
    assignee: assignee === "agent" ? ["currentUser()"] : [],
  }[field];
  if (!values) throw new Error(`Field '${field}' does not exist.`);
  return values;
}
