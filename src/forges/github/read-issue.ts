import { z } from "zod";
import type { Account } from "../../ports/discussion.js";
import type { TrackedTicket, Trigger } from "../../ports/tracker.js";
import { latestTrigger } from "../forge-issues.js";
import { collectPages } from "../pages.js";
import { time } from "../time.js";
import { sameName } from "../web-address.js";
import type { RepositoryApi } from "./api.js";
import { ACTOR_FRAGMENT, actor, PAGE_INFO, pageOf, text } from "./shapes.js";

/** Only GraphQL tells who edited the body, and it gives the text and its history in one answer. */
const ISSUE = `query Issue($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    url title body bodyHTML repository { isPrivate } state lastEditedAt author { ...actor } editor { ...actor }
    labels(first: 100) { nodes { name } }
    assignees(first: 100) { nodes { ...actor } }
    timelineItems(first: 100, after: $after, itemTypes: [LABELED_EVENT, ASSIGNED_EVENT, RENAMED_TITLE_EVENT]) {
      ${PAGE_INFO}
      nodes {
        __typename
        ... on LabeledEvent { id createdAt actor { ...actor } label { name } }
        ... on AssignedEvent { id createdAt actor { ...actor } assignee { ...actor } }
        ... on RenamedTitleEvent { id createdAt actor { ...actor } }
      }
    }
  } }
} ${ACTOR_FRAGMENT}`;

const label = z.object({ name: z.string() });
const event = z.object({
  __typename: z.string(),
  id: z.string(),
  createdAt: time,
  actor,
  label: label.optional(),
  assignee: actor.optional(),
});
const issue = z.object({
  url: z.string(),
  title: z.string(),
  body: text,
  bodyHTML: z.string(),
  repository: z.object({ isPrivate: z.boolean() }),
  state: z.string(),
  lastEditedAt: time.nullable(),
  author: actor,
  editor: actor,
  labels: z.object({ nodes: z.array(label) }),
  assignees: z.object({ nodes: z.array(actor) }),
  timelineItems: pageOf(event),
});
const answer = z.object({ repository: z.object({ issue }) }).transform(({ repository }) => repository.issue);
type Issue = z.output<typeof issue>;
type Event = z.output<typeof event>;

interface ReadIssue extends Pick<TrackedTicket, "url" | "title" | "body" | "open" | "author" | "trigger" | "lastEdit"> {
  readonly html: string;
  readonly isPrivate: boolean;
}

export async function readIssue(
  { graphql, owner, name }: RepositoryApi,
  number: number,
  ownLabel: string,
  self: Account,
): Promise<ReadIssue> {
  const read = (after?: string) => graphql(ISSUE, { owner, name, number, after }, answer);
  const found = await read();
  const events = await collectPages("GitHub", async (after) => (after ? await read(after) : found).timelineItems);
  return {
    url: found.url,
    title: found.title,
    body: found.body,
    html: found.bodyHTML,
    isPrivate: found.repository.isPrivate,
    open: found.state === "OPEN",
    author: found.author,
    trigger: triggerOf(found, events, ownLabel, self),
    lastEdit: lastEditOf(found, events),
  };
}

function triggerOf(found: Issue, events: readonly Event[], ownLabel: string, self: Account): Trigger | undefined {
  const labelled = found.labels.nodes.some(({ name }) => sameName(name, ownLabel));
  const assigned = found.assignees.nodes.some(({ id }) => id === self.id);
  const givings = events.filter(({ label, assignee }) =>
    label ? labelled && sameName(label.name, ownLabel) : assigned && assignee?.id === self.id,
  );
  return latestTrigger(givings.map(({ id, actor, createdAt }) => ({ id, by: actor, at: createdAt })));
}

function lastEditOf({ lastEditedAt, editor }: Issue, events: readonly Event[]): TrackedTicket["lastEdit"] {
  const renaming = events.findLast(({ __typename }) => __typename === "RenamedTitleEvent");
  if (renaming && renaming.createdAt > (lastEditedAt ?? 0)) return { at: renaming.createdAt, by: renaming.actor };
  return lastEditedAt === null ? undefined : { at: lastEditedAt, by: editor };
}
