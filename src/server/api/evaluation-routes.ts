import { z } from "zod";
import { compareEvaluations, findEvaluation, listEvaluations, reportOn } from "../../app/evaluation/evaluations.js";
import { judge, sampleFor } from "../../app/evaluation/judging.js";
import { usageAs } from "../../app/requests/refusal.js";
import {
  comparisonSchema,
  judgementSchema,
  reportSchema,
  sampleSchema,
  summarySchema,
} from "../../domain/evaluation-report.js";
import type { ServerParts } from "../parts.js";
import { requireOperator, sightOf } from "../rights.js";
import type { Asking, DefineRoute, Route } from "./route.js";

const page = z.strictObject({ limit: z.coerce.number().int().min(1).max(100).default(20) });
const { runId, verdict, reason } = judgementSchema.shape;

export function evaluationRoutes({ services }: ServerParts, route: DefineRoute): Route[] {
  const read = { method: "GET", role: "viewer" } as const;
  const find = ({ exchange, caller }: Asking, id = exchange.req.param("id") ?? "") =>
    findEvaluation(services, id, sightOf(caller)).catch(usageAs("not_found"));

  return [
    route(
      {
        ...read,
        name: "listEvaluations",
        path: "/evaluations",
        summary: "List the newest evaluations",
        query: page,
        returns: z.object({ evaluations: z.array(summarySchema) }),
      },
      async ({ caller, query }) => ({ evaluations: await listEvaluations(services, query.limit, sightOf(caller)) }),
    ),
    route(
      { ...read, name: "showEvaluation", path: "/evaluations/:id", summary: "Show its report", returns: reportSchema },
      async (call) => reportOn(services, await find(call)),
    ),
    route(
      {
        ...read,
        name: "compareEvaluations",
        path: "/evaluations/:id/comparison",
        summary: "Compare an evaluation with a baseline, task by task",
        query: z.strictObject({ baseline: z.string() }),
        returns: comparisonSchema,
      },
      async (call) => compareEvaluations(services, await find(call, call.query.baseline), await find(call)),
    ),
    route(
      {
        ...read,
        name: "showSample",
        path: "/evaluations/:id/sample",
        summary: "Show the changes to judge, with the caller's own verdicts",
        query: page,
        returns: sampleSchema,
      },
      async (call) => ({ changes: await sampleFor(services, await find(call), call.caller.name, call.query.limit) }),
    ),
    route(
      {
        name: "judgeChange",
        method: "POST",
        path: "/evaluations/:id/judgements",
        summary: "Say whether a change could be merged",
        role: "operator",
        body: z.strictObject({ runId, verdict, reason }),
        returns: judgementSchema,
      },
      async (call) => {
        const found = await find(call);
        for (const repo of new Set(found.attempts.map(({ task }) => task.repo))) requireOperator(call.caller, repo);
        return judge(services, found, { ...call.body, by: call.caller.name });
      },
    ),
  ];
}
