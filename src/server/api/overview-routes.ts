import { z } from "zod";
import { overviewOf } from "../../app/dashboard/overview.js";
import { LONGEST_PERIOD_DAYS } from "../../app/dashboard/recent-runs.js";
import type { Caller } from "../../app/requests/access.js";
import { FIGURE_NAMES, type Overview, TICKET_FATES } from "../../domain/overview.js";
import type { KnownRepository } from "../../domain/visitor.js";
import type { ServerParts } from "../parts.js";
import { may, visibleRepos } from "../rights.js";
import { startableRepos } from "../served/startable.js";
import type { DefineRoute, Route } from "./route.js";

const period = z.strictObject({
  days: z.coerce.number().int().min(1).max(LONGEST_PERIOD_DAYS).default(30).describe("The last of them is today."),
  offsetMinutes: z.coerce.number().int().min(-720).max(840).default(0).describe("Of the reader's clock, east of UTC."),
  repo: z.string().optional(),
});

const figure = z.enum(FIGURE_NAMES);
const reading = z.object({ value: z.number().nullable().describe("Null is unknown."), sample: z.int() });
const tally = z.object({
  tickets: z.int(),
  reviews: z.int(),
  spentUsd: z.number(),
  fates: z.record(z.enum(TICKET_FATES), z.int()),
  figures: z.record(figure, reading),
});
const overview = z.object({
  from: z.number().describe("Milliseconds since the epoch."),
  to: z.number(),
  intervalDays: z.int(),
  targets: z.record(figure, z.number()),
  budgetUsd: z.number(),
  total: tally,
  intervals: z.array(tally.extend({ from: z.number() })).readonly(),
  repositories: z.array(tally.extend({ repo: z.string() })).readonly(),
  handBacks: z.array(z.object({ cause: z.string(), tickets: z.int() })).readonly(),
}) satisfies z.ZodType<Overview>;
const known = z.object({ repositories: z.array(z.object({ repo: z.string(), mayStart: z.boolean() })) });

export function overviewRoutes(parts: ServerParts, route: DefineRoute): Route[] {
  const read = { method: "GET", role: "viewer" } as const;
  return [
    route(
      {
        ...read,
        name: "showOverview",
        path: "/overview",
        summary: "Show the figures beside their targets, over time and by repository",
        query: period,
        returns: overview,
      },
      async ({ caller, query }) =>
        overviewOf(parts.services, parts.recent, { ...query, repos: await visibleRepos(parts, caller, query.repo) }),
    ),
    route(
      {
        ...read,
        name: "listRepositories",
        path: "/repositories",
        summary: "List the repositories that have runs, or can",
        returns: known,
      },
      async ({ caller }) => ({ repositories: await knownTo(parts, caller) }),
    ),
  ];
}

async function knownTo(parts: ServerParts, caller: Caller): Promise<KnownRepository[]> {
  const used = await parts.services.store.facts.repositories();
  const startable = new Set(await startableRepos(parts, used));
  return [...new Set([...startable, ...used])]
    .filter((repo) => may(caller, "viewer", repo))
    .map((repo) => ({ repo, mayStart: startable.has(repo) && may(caller, "operator", repo) }));
}
