import { z } from "zod";
import type { Account } from "../../ports/discussion.js";

export const BODY_LIMIT = 65_536;

/** Stands for a deleted account. No real one has this id. */
const GHOST: Account = { id: "ghost", name: "ghost" };

/** GitHub gives null for an empty text, and CRLF for one written in a browser. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value?.replaceAll("\r\n", "\n") ?? "");

export const user = z
  .object({ id: z.number(), login: z.string() })
  .transform(({ id, login }): Account => ({ id: String(id), name: login }));

export const author = user.nullable().transform((account) => account ?? GHOST);

export const ACTOR_FRAGMENT = `fragment actor on Actor {
  __typename login ... on User { databaseId } ... on Bot { databaseId }
}`;

/** Names an account as REST does, where a bot's login ends in `[bot]`. */
export const actor = z
  .object({ __typename: z.string(), login: z.string(), databaseId: z.number().nullish() })
  .nullable()
  .transform((found): Account => {
    if (!found?.databaseId) return GHOST;
    return { id: String(found.databaseId), name: found.__typename === "Bot" ? `${found.login}[bot]` : found.login };
  });

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

/** One page of a GraphQL connection. */
export const pageOf = <Row>(node: z.ZodType<Row>) =>
  z
    .object({
      nodes: z.array(node.nullable()),
      pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
    })
    .transform(({ nodes, pageInfo }) => ({
      rows: nodes.filter((row) => row !== null),
      next: (pageInfo.hasNextPage && pageInfo.endCursor) || undefined,
    }));
