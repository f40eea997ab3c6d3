import { z } from "zod";
import type { ServerParts } from "../parts.js";
import { campaignRoutes } from "./campaign-routes.js";
import { changesRoute } from "./changes-route.js";
import { evaluationRoutes } from "./evaluation-routes.js";
import { eventsRoute } from "./events-route.js";
import { findingRoutes } from "./finding-routes.js";
import { healthFor } from "./health.js";
import { listRoutes } from "./list-routes.js";
import { openApiDocument } from "./openapi.js";
import { overviewRoutes } from "./overview-routes.js";
import { readRoutes } from "./read-routes.js";
import { rolloutRoutes } from "./rollout-routes.js";
import { guardedRoutes, type Route } from "./route.js";
import { sessionRoutes } from "./session-routes.js";
import { createStreams } from "./streams.js";
import { workRoutes } from "./work-routes.js";

const health = z.object({
  queued: z.int().describe("Runs that wait for their turn."),
  running: z.int(),
  paused: z
    .array(z.object({ cause: z.string(), reason: z.string(), until: z.number().optional() }))
    .readonly()
    .describe("The limits and outages that hold work back."),
  pollFailures: z
    .array(z.object({ connection: z.string(), reason: z.string(), firstFailedAt: z.string() }))
    .readonly()
    .describe("The forges and trackers whose latest poll for tickets failed."),
});

export function apiRoutes(parts: ServerParts): Route[] {
  const route = guardedRoutes(parts);
  const openStream = createStreams(parts);
  const routes: Route[] = [
    ...listRoutes(parts, route),
    ...readRoutes(parts, route),
    eventsRoute(parts, route, openStream),
    changesRoute(parts, route, openStream),
    ...overviewRoutes(parts, route),
    ...findingRoutes(parts, route),
    ...evaluationRoutes(parts, route),
    ...rolloutRoutes(parts, route),
    ...campaignRoutes(parts, route),
    ...sessionRoutes(parts, route),
    ...workRoutes(parts, route),
    route(
      {
        name: "showHealth",
        method: "GET",
        path: "/health",
        summary: "Show how the queue stands",
        role: "viewer",
        returns: health,
      },
      ({ caller }) => healthFor(parts, caller),
    ),
    {
      name: "showOpenApi",
      method: "GET",
      path: "/openapi.json",
      summary: "This document",
      returns: z.object({ openapi: z.string() }),
      answer: async (exchange) => exchange.json(document),
    },
  ];
  const document = openApiDocument(routes);
  return routes;
}
