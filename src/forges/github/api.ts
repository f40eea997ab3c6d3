import { z } from "zod";
import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { RemoteError, type RemoteFailure } from "../../domain/remote-error.js";
import { oneLine } from "../../domain/text.js";
import {
  createHttpClient,
  type HttpClient,
  type HttpRequest,
  type HttpResponse,
  retryAfter,
} from "../../http/client.js";
import { collectPages } from "../pages.js";

export interface GithubApi {
  readonly rest: HttpClient;
  /** Every row of a list. `page` gives the rows of one page. */
  list<Row>(request: HttpRequest, page: z.ZodType<readonly Row[]>): Promise<Row[]>;
  /** Failures among `tolerated` leave a null in the answer. */
  graphql<Data>(
    query: string,
    variables: object,
    data: z.ZodType<Data>,
    tolerated?: readonly RemoteFailure[],
  ): Promise<Data>;
}

/** One repository's part of the API. */
export interface RepositoryApi extends GithubApi {
  readonly owner: string;
  readonly name: string;
  /** Such as `/repos/acme/shop`. */
  readonly root: string;
}

/** Gives a bearer token. After a 401 it is asked to `renew`, and gives nothing if it cannot. */
type TokenSource = (renew: boolean) => Promise<string | undefined>;

/** github.com and ghe.com have a host for the API; Enterprise Server has paths. */
export function apiAddresses(webUrl: string): { rest: string; graphql: string } {
  const { origin, hostname } = new URL(webUrl);
  const host = hostname.replace(/^www\./, "");
  if (host === "github.com" || host.endsWith(".ghe.com")) {
    return { rest: `https://api.${host}`, graphql: `https://api.${host}/graphql` };
  }
  return { rest: `${origin}/api/v3`, graphql: `${origin}/api/graphql` };
}

export function createGithubApi({ settings, variables }: Connection<ForgeSettings>, token: TokenSource): GithubApi {
  const addresses = apiAddresses(settings.url);
  const rest = createHttpClient({
    name: "GitHub",
    baseUrl: addresses.rest,
    variables,
    limitedUntil,
    accessCure: "Check that the token or App is valid, and has the rights listed in docs/forges-github.md.",
    async headers(renew) {
      const bearer = await token(renew);
      if (bearer === undefined) return undefined;
      return {
        authorization: `Bearer ${bearer}`,
        accept: "application/vnd.github+json",
        "x-github-api-version": "2022-11-28",
      };
    },
  });

  return {
    rest,
    async list(request, page) {
      const responses = await collectPages("GitHub", async (path) => {
        const response = await rest(path ? { path } : { ...request, query: { ...request.query, per_page: 100 } });
        return { rows: [response], next: /<([^<>]+)>;\s*rel="next"/.exec(response.headers.get("link") ?? "")?.[1] };
      });
      return responses.flatMap((response) => response.as(page));
    },
    async graphql(query, variables, data, tolerated = []) {
      const reads = query.startsWith("query");
      const response = await rest({ method: "POST", path: addresses.graphql, json: { query, variables }, reads });
      throwGraphqlError(response, tolerated);
      return response.as(z.object({ data })).data;
    },
  };
}

/** A 403 is either a limit or a lack of rights. Some secondary limits show only in the message. */
function limitedUntil(response: HttpResponse): number | undefined {
  if (response.status !== 403 && response.status !== 429) return undefined;
  const { headers, status, body } = response;
  const isLimit = status === 429 || headers.has("retry-after") || /rate limit/i.test(body.toString("utf8", 0, 2000));
  return isLimit || headers.get("x-ratelimit-remaining") === "0" ? endOfLimit(response) : undefined;
}

function endOfLimit(response: HttpResponse): number {
  const { headers } = response;
  const isSpent = !headers.has("retry-after") && headers.get("x-ratelimit-remaining") === "0";
  return (isSpent && 1000 * Number(headers.get("x-ratelimit-reset"))) || retryAfter(response);
}

const graphqlErrors = z.object({
  errors: z.array(z.object({ type: z.string().default(""), message: z.string() })).default([]),
});

const GRAPHQL_FAILURES: Readonly<Record<string, RemoteFailure>> = {
  NOT_FOUND: "not_found",
  FORBIDDEN: "unauthorized",
  INSUFFICIENT_SCOPES: "unauthorized",
  RATE_LIMIT: "rate_limited",
  RATE_LIMITED: "rate_limited",
  INTERNAL: "unavailable",
  SERVICE_UNAVAILABLE: "unavailable",
};

/** GraphQL fails with status 200. */
function throwGraphqlError(response: HttpResponse, tolerated: readonly RemoteFailure[]): void {
  for (const { type, message } of response.as(graphqlErrors).errors) {
    const failure = GRAPHQL_FAILURES[type] ?? (message.startsWith("Something went wrong") ? "unavailable" : "rejected");
    if (tolerated.includes(failure)) continue;
    const retryAt = failure === "rate_limited" ? endOfLimit(response) : undefined;
    throw new RemoteError(failure, `GitHub's GraphQL API answered: ${oneLine(message, 300)}`, undefined, retryAt);
  }
}
