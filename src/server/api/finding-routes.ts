import { z } from "zod";
import type { Caller } from "../../app/requests/access.js";
import { LIMITS } from "../../app/requests/limits.js";
import { Refusal, usageAs } from "../../app/requests/refusal.js";
import { categoryStandings, listSuppressions, undoSuppression } from "../../app/reviews/memory.js";
import { findingRecord, type PostedFinding } from "../../domain/posted-finding.js";
import { CATEGORIES } from "../../domain/review.js";
import type { FindingScope } from "../../ports/review-memory.js";
import type { ServerParts } from "../parts.js";
import { may, requireOperator, visibleRepos } from "../rights.js";
import { reviewSchema } from "./review-schema.js";
import type { DefineRoute, Route } from "./route.js";

const scope = z.strictObject({ repo: z.string().optional() });
const findingQuery = scope.extend({
  runId: z.string().optional().describe("The review that found them."),
  limit: z.coerce.number().int().min(1).max(LIMITS.runsPerPage).default(50),
});

const posted = z.object({
  id: z.string(),
  repo: z.string(),
  pullRequest: z.object({ number: z.int(), url: z.string() }),
  runId: z.string(),
  finding: reviewSchema.shape.findings.unwrap().element,
  fate: z.enum(["open", "addressed", "dismissed", "ignored", "restored", "lapsed"]),
  liked: z.boolean(),
  dismissal: z
    .object({ by: z.string(), how: z.enum(["command", "reaction", "resolving"]), reason: z.string().optional() })
    .optional(),
  postedAt: z.string().describe("ISO 8601."),
  ratedAt: z.string().optional(),
});
const suppressions = z.object({
  suppressions: z.array(posted.extend({ mayUndo: z.boolean() })),
  categories: z.array(
    z.object({
      repo: z.string(),
      category: z.enum(CATEGORIES),
      useful: z.int(),
      rated: z.int(),
      quiet: z.boolean(),
      mayBlock: z.boolean(),
    }),
  ),
});

const newestFirst = (a: PostedFinding, b: PostedFinding): number =>
  (b.ratedAt ?? b.postedAt) - (a.ratedAt ?? a.postedAt);

export function findingRoutes(parts: ServerParts, route: DefineRoute): Route[] {
  const { services } = parts;
  const read = { method: "GET", role: "viewer" } as const;

  async function within<Item>(
    caller: Caller,
    repo: string | undefined,
    find: (scope: FindingScope) => Promise<readonly Item[]>,
  ): Promise<Item[]> {
    const scopes = (await visibleRepos(parts, caller, repo))?.map((each) => ({ repo: each })) ?? [{}];
    return (await Promise.all(scopes.map(find))).flat();
  }

  return [
    route(
      {
        ...read,
        name: "listFindings",
        path: "/findings",
        summary: "List the findings on pull requests, and what became of each",
        query: findingQuery,
        returns: z.object({ findings: z.array(posted) }),
      },
      async ({ caller, query: { repo, runId, limit } }) => {
        const found = await within(caller, repo, (where) =>
          services.store.reviews.findings({ ...where, runId, limit }),
        );
        const newest = found.sort(newestFirst).slice(0, limit);
        return { findings: newest.map(findingRecord) };
      },
    ),
    route(
      {
        ...read,
        name: "listSuppressions",
        path: "/suppressions",
        summary: "List the dismissed findings that no review raises again, and each category's usefulness",
        query: scope,
        returns: suppressions,
      },
      async ({ caller, query: { repo } }) => {
        const dismissed = await within(caller, repo, (where) => listSuppressions(services, where));
        const categories = await within(caller, repo, (where) => categoryStandings(services, where));
        return {
          suppressions: dismissed
            .sort(newestFirst)
            .map((each) => ({ ...findingRecord(each), mayUndo: may(caller, "operator", each.repo) })),
          categories,
        };
      },
    ),
    route(
      {
        name: "undoSuppression",
        method: "POST",
        path: "/suppressions/:id/undo",
        summary: "Let reviews raise a dismissed finding again",
        role: "operator",
        returns: posted,
      },
      async ({ exchange, caller }) => {
        const id = exchange.req.param("id") ?? "";
        const [found] = await services.store.reviews.findings({ idPrefix: id, limit: 1 });
        if (found?.id !== id || !may(caller, "viewer", found.repo)) {
          throw new Refusal(
            "not_found",
            "No suppression has this id.",
            "Give a whole id from the list of suppressions.",
          );
        }
        requireOperator(caller, found.repo);
        const restored = await undoSuppression(services, id, caller.name).catch(usageAs("conflict"));
        parts.log(`suppression ${id}: undone by ${caller.name}`);
        return findingRecord(restored);
      },
    ),
  ];
}
