import { schema as published } from "@octokit/graphql-schema";
import { buildSchema, graphql } from "graphql";
import type { Call, Reply } from "./loopback.js";
import { type Issue, PAGE_CAP, type User, type World } from "./world.js";

const schema = buildSchema(published.idl, { assumeValid: true, assumeValidSDL: true });

const actor = ({ id, login }: User) => ({
  __typename: login.endsWith("[bot]") ? "Bot" : "User",
  login: login.replace("[bot]", ""),
  databaseId: id,
});

const connection =
  (rows: readonly object[], cap = PAGE_CAP) =>
  ({ first, after = "0" }: { first?: number; after?: string }) => {
    if (!first || first > 100) throw new Error("A connection needs `first`, of at most 100");
    const end = Number(after) + Math.min(first, cap);
    return { nodes: rows.slice(Number(after), end), pageInfo: { hasNextPage: end < rows.length, endCursor: `${end}` } };
  };

const threadNode = ({ comments, resolvedBy, ...thread }: Issue["threads"][number]) => ({
  __typename: "PullRequestReviewThread",
  path: "notes.txt",
  ...thread,
  resolvedBy: resolvedBy && actor(resolvedBy),
  comments: connection(
    comments.map(({ id, user, body, created_at, updated_at, review }) => ({
      fullDatabaseId: String(id),
      body,
      createdAt: created_at,
      lastEditedAt: updated_at === created_at ? null : updated_at,
      author: actor(user),
      pullRequestReview: {
        state: review?.state ?? "COMMENTED",
        submittedAt: review ? review.submitted_at : created_at,
      },
    })),
  ),
});

const issueNode = (world: World, issue: Issue) => ({
  url: `${world.url}/acme/shop/issues/${issue.number}`,
  number: issue.number,
  repository: { nameWithOwner: "Acme/Shop", isPrivate: world.isPrivate },
  title: issue.title,
  body: issue.body,
  bodyHTML: "",
  subIssues: connection([]),
  blockedBy: connection([]),
  blocking: connection([]),
  ...issue.shown,
  state: issue.closed ? "CLOSED" : "OPEN",
  author: actor(issue.user),
  lastEditedAt: issue.edited?.at,
  editor: issue.edited && actor(issue.edited.by),
  labels: connection(
    Array.from(issue.labels, (name) => ({ name })),
    100,
  ),
  assignees: connection(issue.assignees.map(actor), 100),
  timelineItems: connection(
    issue.events.map((each) => ({ ...each, actor: actor(each.by), assignee: each.to && actor(each.to) })),
  ),
  reviewThreads: connection(issue.threads.map(threadNode)),
});

/** Runs the query on GitHub's published schema, which so checks both the query and the answer. */
export async function answerGraphql(world: World, { body }: Call): Promise<Reply> {
  const { query, variables } = body as { query: string; variables: Record<string, unknown> };
  const unknown = world.lacks.find((field) => query.includes(field));
  if (unknown) return { json: { errors: [{ message: `Field '${unknown}' doesn't exist on type 'Issue'` }] } };
  const find =
    (isPull: boolean) =>
    ({ number }: { number: number }) => {
      const issue = world.issues[number - 1];
      return issue && Boolean(issue.pull) === isPull ? issueNode(world, issue) : new Error("Could not resolve it");
    };
  const rootValue = {
    repository: { issue: find(false), pullRequest: find(true), defaultBranchRef: { refUpdateRule: world.protection } },
    node: ({ id }: { id: string }) =>
      world.issues.flatMap(({ threads }) => threads.filter((thread) => thread.id === id).map(threadNode))[0],
    resolveReviewThread({ input }: { input: { threadId: string } }) {
      const thread = world.issues.flatMap(({ threads }) => threads).find(({ id }) => id === input.threadId);
      return { thread: Object.assign(thread ?? {}, { isResolved: true }) };
    },
    markPullRequestReadyForReview({ input }: { input: { pullRequestId: string } }) {
      const pull = world.issues.find(({ number }) => `PR_${number}` === input.pullRequestId)?.pull;
      if (!pull?.draft) throw new Error("It is no draft");
      pull.draft = false;
      return { pullRequest: { isDraft: false } };
    },
  };
  const { data, errors } = await graphql({ schema, source: query, variableValues: variables, rootValue });
  const fault = errors?.find(({ message }) => message !== "Could not resolve it");
  if (fault) throw fault;
  return { json: { data, errors: errors?.map(({ message }) => ({ type: "NOT_FOUND", message })) } };
}
