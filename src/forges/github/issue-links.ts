import { z } from "zod";
import { RemoteError } from "../../domain/remote-error.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import type { TrackedTicket } from "../../ports/tracker.js";
import { sameName } from "../web-address.js";
import type { RepositoryApi } from "./api.js";

const MOST_MENTIONS = 10;
const MENTION =
  /(?<![\w./&#-])(?:https?:\/\/[^\s/]{1,255}\/)?(?:([\w.-]{1,100}\/[\w.-]{1,100})(?:#|\/issues\/)|#)(\d{1,9})\b/g;

const SUB_ISSUES = "parent { ...linked } subIssues(first: 50) { nodes { ...linked } }";
const DEPENDENCIES = "blockedBy(first: 50) { nodes { ...linked } } blocking(first: 50) { nodes { ...linked } }";
/** An older Enterprise Server refuses a whole query for one field that it lacks, so each try asks for less. */
const RELATIONS = [`${SUB_ISSUES} ${DEPENDENCIES}`, SUB_ISSUES, ""];

const linked = z
  .object({ number: z.number(), title: z.string(), repository: z.object({ nameWithOwner: z.string() }) })
  .nullish();
const several = z.object({ nodes: z.array(linked) }).nullish();
const relations = z.object({ parent: linked, subIssues: several, blockedBy: several, blocking: several }).nullable();
const answer = z.object({ own: z.object({ issue: relations }), mentioned: z.record(z.string(), linked).optional() });

/** Issues of other repositories may be private, so their titles stay there. Anyone can mention this one: that is no link. */
export async function linksOf(api: RepositoryApi, number: number, body: string): Promise<TrackedTicket["links"]> {
  const path = `${api.owner}/${api.name}`;
  const { own, mentioned = {} } = await ask(api, number, mentionsIn(body, path));
  const byRelation = {
    "is a sub-issue of": [own.issue?.parent],
    "has the sub-issue": own.issue?.subIssues?.nodes,
    "is blocked by": own.issue?.blockedBy?.nodes,
    blocks: own.issue?.blocking?.nodes,
    mentions: Object.values(mentioned),
  };
  const seen = new Set([number]);
  return Object.entries(byRelation).flatMap(([relation, issues = []]) =>
    issues.flatMap((issue) => {
      if (!issue || !sameName(issue.repository.nameWithOwner, path) || seen.has(issue.number)) return [];
      seen.add(issue.number);
      return { id: `${path}#${issue.number}`, title: issue.title, relation };
    }),
  );
}

function mentionsIn(body: string, path: string): number[] {
  const numbers = [...visibleMarkdown(body).matchAll(MENTION)].flatMap(([, where = path, number]) =>
    sameName(where, path) ? Number(number) : [],
  );
  return [...new Set(numbers)].slice(0, MOST_MENTIONS);
}

async function ask(
  api: RepositoryApi,
  number: number,
  mentions: readonly number[],
  attempt = 0,
): Promise<z.output<typeof answer>> {
  const { graphql, owner, name } = api;
  const repository = "repository(owner: $owner, name: $name)";
  const mentioned = mentions.map((each) => `n${each}: issue(number: ${each}) { ...linked }`).join(" ");
  const query = `query Links($owner: String!, $name: String!, $number: Int!) {
    own: ${repository} { issue(number: $number) { ...linked ${RELATIONS[attempt]} } }
    ${mentioned && `mentioned: ${repository} { ${mentioned} }`}
  } fragment linked on Issue { number title repository { nameWithOwner } }`;
  try {
    // A number may name a pull request or nothing, and a relation may lead where the token cannot see.
    return await graphql(query, { owner, name, number }, answer, ["not_found", "unauthorized"]);
  } catch (error) {
    const wasRefused = error instanceof RemoteError && error.failure === "rejected";
    if (!wasRefused || attempt + 1 === RELATIONS.length) throw error;
    return ask(api, number, mentions, attempt + 1);
  }
}
