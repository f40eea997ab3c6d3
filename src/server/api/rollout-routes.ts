import { z } from "zod";
import { propose } from "../../app/rollout/proposal.js";
import { rolloutStandings } from "../../app/rollout/status.js";
import { proposalSchema, standingSchema } from "../../domain/rollout.js";
import type { ServerParts } from "../parts.js";
import { sightOf } from "../rights.js";
import type { DefineRoute, Route } from "./route.js";

export function rolloutRoutes({ services }: ServerParts, route: DefineRoute): Route[] {
  const read = { method: "GET", role: "viewer" } as const;
  return [
    route(
      {
        ...read,
        name: "listRollouts",
        path: "/rollouts",
        summary: "Show each rollout's mode and results",
        returns: z.object({ rollouts: z.array(standingSchema) }),
      },
      async ({ caller }) => ({ rollouts: await rolloutStandings(services, sightOf(caller)) }),
    ),
    route(
      {
        ...read,
        name: "showProposal",
        path: "/proposal",
        summary: "Propose admission rules and retry budgets, from the newest evaluation and live outcomes",
        returns: proposalSchema,
      },
      ({ caller }) => propose(services, { sees: sightOf(caller) }),
    ),
  ];
}
