import { buildSchema, GraphQLError, graphql } from "graphql";
import type { Delivery } from "../../src/ports/webhook.js";
import { ACTORS, type Actor, type Answer, FakeTracker, hmac, PAGE, type Received } from "./fake-tracker.js";

export const LINEAR_KEY = "lin_api_test";

const connection = (type: string) => `type ${type}Connection { nodes: [${type}!]! pageInfo: PageInfo! }`;
const PAGED = "first: Int, after: String";
/** The part of Linear's published schema that the adapter uses, with its names and what may be null. */
const SCHEMA = buildSchema(`
  type Query { viewer: User! user(id: String!): User! issue(id: String!): Issue!
    teams(filter: TeamFilter, ${PAGED}): TeamConnection!
    issues(filter: IssueFilter, ${PAGED}): IssueConnection! }
  type Mutation { commentCreate(input: CommentCreateInput!): CommentPayload!
    commentUpdate(id: String!, input: CommentUpdateInput!): CommentPayload!
    issueUpdate(id: String!, input: IssueUpdateInput!): IssuePayload! }
  type User { id: ID! displayName: String! email: String! active: Boolean! guest: Boolean! app: Boolean! }
  type ExternalUser { id: ID! displayName: String! }
  type Issue { id: ID! identifier: String! url: String! title: String! description: String createdAt: String!
    updatedAt: String! archivedAt: String trashed: Boolean state: WorkflowState! team: Team! creator: User
    externalUserCreator: ExternalUser assignee: User delegate: User parent: Issue
    labels(filter: NameFilter): IssueLabelConnection! children(${PAGED}): IssueConnection!
    relations(${PAGED}): IssueRelationConnection! inverseRelations(${PAGED}): IssueRelationConnection!
    history(${PAGED}): IssueHistoryConnection! comments(${PAGED}): CommentConnection! }
  type IssueHistory { id: ID! createdAt: String! updatedAt: String! actor: User addedLabelIds: [String!]
    toAssigneeId: String toDelegate: User toTitle: String updatedDescription: Boolean descriptionUpdatedBy: [User!] }
  type Comment { id: ID! body: String! createdAt: String! editedAt: String user: User externalUser: ExternalUser }
  type IssueRelation { type: String! issue: Issue! relatedIssue: Issue! }
  type IssueLabel { id: ID! }
  type WorkflowState { id: ID! type: String! }
  type Team { key: String! states(filter: NameFilter): WorkflowStateConnection! }
  type PageInfo { hasNextPage: Boolean! endCursor: String }
  type CommentPayload { success: Boolean! comment: Comment! }
  type IssuePayload { success: Boolean! }
  ${["Issue", "IssueHistory", "Comment", "IssueRelation", "IssueLabel", "Team", "WorkflowState"].map(connection).join(" ")}
  input IssueFilter { or: [IssueFilter!] team: TeamFilter state: StateFilter labels: LabelsFilter
    assignee: UserFilter delegate: UserFilter }
  input TeamFilter { key: StringComparator }
  input StateFilter { type: StringComparator }
  input LabelsFilter { some: NameFilter }
  input NameFilter { name: StringComparator }
  input UserFilter { isMe: BooleanComparator }
  input StringComparator { eqIgnoreCase: String in: [String!] nin: [String!] }
  input BooleanComparator { eq: Boolean }
  input CommentCreateInput { issueId: String body: String }
  input CommentUpdateInput { body: String }
  input IssueUpdateInput { stateId: String }
`);

export const STATES = {
  todo: { id: "state-1", name: "Todo", type: "unstarted" },
  started: { id: "state-2", name: "In Progress", type: "started" },
  cancelled: { id: "state-3", name: "Canceled", type: "canceled" },
};

export const userOf = (actor: Actor) => ({
  id: `user-${actor}`,
  displayName: actor,
  email: `${actor}@example.com`,
  active: true,
  guest: actor === "outsider",
  app: false,
  isMe: actor === "agent",
});
type User = ReturnType<typeof userOf>;

type Row = Record<string, unknown>;
interface Issue extends Row {
  readonly id: string;
  readonly identifier: string;
  state: typeof STATES.todo;
  assignee?: User;
  delegate?: User;
  labels: { id: string; name: string }[];
  readonly history: Row[];
  readonly comments: Row[];
}

export class FakeLinear extends FakeTracker {
  readonly issues: Issue[] = [];
  readonly uploads = new Map<string, Uint8Array>();

  readonly now = (): string => new Date(this.tick()).toISOString();

  issue(id: string): Issue {
    return found(
      "Issue",
      this.issues.find((each) => each.identifier === id || each.id === id),
    );
  }

  open(by: Actor, title: string, description: string, key = "SHOP"): string {
    const identifier = `${key}-${this.issues.length + 1}`;
    const createdAt = this.now();
    this.issues.push({
      ...{ id: `issue-${identifier}`, identifier, title, description, createdAt, updatedAt: createdAt },
      ...{ labels: [], history: [], comments: [], children: [], relations: [], inverseRelations: [] },
      url: `https://linear.app/acme/issue/${identifier}/some-words`,
      creator: userOf(by),
      state: STATES.todo,
      team: { key, states: Object.values(STATES) },
    });
    return identifier;
  }

  /** Linear lists the newest first. */
  change(id: string, by: Actor, values: Partial<Issue>, entry: Row): void {
    const issue = this.issue(id);
    const before = delivered(issue);
    const updatedAt = this.now();
    const data = delivered(Object.assign(issue, values, { updatedAt }));
    issue.history.unshift({ id: `entry-${updatedAt}`, createdAt: updatedAt, updatedAt, actor: userOf(by), ...entry });
    const changed = Object.entries(before).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(data[name]),
    );
    this.announce(by, { action: "update", type: "Issue", data, updatedFrom: Object.fromEntries(changed) });
  }

  comment(id: string, by: Actor, body: string): Row {
    const issue = this.issue(id);
    const createdAt = this.now();
    const comment = { id: `comment-${createdAt}`, body, createdAt, user: userOf(by) };
    issue.comments.unshift(comment);
    this.announce(by, {
      action: "create",
      type: "Comment",
      data: { ...comment, issue: { identifier: issue.identifier } },
    });
    return comment;
  }

  sign(delivery: Delivery, secret: string | undefined): Delivery {
    const signature = secret === undefined ? undefined : hmac(delivery, secret);
    return { ...delivery, headers: { ...delivery.headers, "linear-signature": signature } };
  }

  private announce(by: Actor, event: object): void {
    const actor = { id: userOf(by).id, name: by, type: "user" };
    this.deliver("linear-delivery", { ...event, actor, webhookTimestamp: Date.now() });
  }

  protected async answer({ url, headers, body }: Received): Promise<Answer> {
    if (headers.authorization !== LINEAR_KEY && headers.authorization !== "Bearer lin_oauth_test") {
      const extensions = { type: "authentication error", code: "AUTHENTICATION_ERROR" };
      return { status: 400, body: { errors: [{ message: "Authentication required", extensions }] } };
    }
    if (url.pathname !== "/graphql")
      return { status: this.uploads.has(url.href) ? 200 : 404, body: this.uploads.get(url.href) };
    const { query: source, variables: variableValues } = JSON.parse(body);
    const result = await graphql({
      schema: SCHEMA,
      source,
      variableValues,
      rootValue: this.root(),
      fieldResolver(parent, args, _context, { fieldName, returnType }) {
        const value = parent[fieldName];
        if (String(returnType).endsWith("Connection!")) return pageOf(value, args);
        return typeof value === "function" ? value(args) : value;
      },
    });
    return { status: "data" in result ? 200 : 400, body: result };
  }

  private root() {
    type Arguments = { id: string; input: { issueId: string; body: string; stateId: string } };
    return {
      viewer: userOf("agent"),
      teams: [{ key: "SHOP" }],
      issues: this.issues.toReversed(),
      user: ({ id }: Arguments) =>
        found(
          "User",
          ACTORS.map(userOf).find((user) => user.id === id),
        ),
      issue: ({ id }: Arguments) => this.issue(id),
      commentCreate: ({ input }: Arguments) => ({
        success: true,
        comment: this.comment(input.issueId, "agent", input.body),
      }),
      commentUpdate: ({ id, input }: Arguments) => {
        const comment = found(
          "Comment",
          this.issues.flatMap(({ comments }) => comments).find((each) => each.id === id),
        );
        return { success: true, comment: Object.assign(comment, input, { editedAt: this.now() }) };
      },
      issueUpdate: ({ id, input }: Arguments) => {
        this.change(
          id,
          "agent",
          {
            state: found(
              "State",
              Object.values(STATES).find(({ id }) => id === input.stateId),
            ),
          },
          {},
        );
        return { success: true };
      },
    };
  }
}

function delivered({ identifier, title, description, labels, assignee, delegate, state }: Issue): Row {
  const people = { assigneeId: assignee?.id ?? null, delegateId: delegate?.id ?? null };
  return { identifier, title, description, labels, labelIds: labels.map(({ id }) => id), stateId: state.id, ...people };
}

function found<Entity>(kind: string, entity: Entity | undefined): Entity {
  if (entity) return entity;
  throw new GraphQLError(`Entity not found: ${kind}`, { extensions: { type: "invalid input", code: "INPUT_ERROR" } });
}

function pageOf(all: readonly Row[], { filter = {}, after }: { filter?: Row; after?: string }) {
  const rows = all.filter((row) => passes(row, filter));
  const end = Number(after ?? 0) + PAGE;
  return { nodes: rows.slice(end - PAGE, end), pageInfo: { hasNextPage: end < rows.length, endCursor: String(end) } };
}

function passes(value: unknown, filter: unknown): boolean {
  return Object.entries(filter as Row).every(([name, wanted]) => {
    if (name === "or") return (wanted as Row[]).some((choice) => passes(value, choice));
    if (name === "some") return (value as Row[]).some((item) => passes(item, wanted));
    if (name === "in" || name === "nin") return (wanted as unknown[]).includes(value) === (name === "in");
    if (name === "eqIgnoreCase") return String(value).toLowerCase() === String(wanted).toLowerCase();
    return name === "eq" ? value === wanted : passes((value as Row | undefined)?.[name], wanted);
  });
}
