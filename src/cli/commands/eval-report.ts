import { compareEvaluations, findEvaluation, listEvaluations, reportOn } from "../../app/evaluation/evaluations.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { print, printJson, styleFor } from "../terminal.js";
import { comparisonView, evaluationsView, reportView } from "../views/evaluation-report.js";

export function list(options: GlobalOptions & { readonly limit: number }): Promise<void> {
  return invoke(options, async ({ services }) => {
    const evaluations = await listEvaluations(services, options.limit);
    if (options.json) printJson({ evaluations });
    else print(evaluationsView(evaluations, styleFor(process.stdout)));
  });
}

export function report(id: string | undefined, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services }) => {
    const made = await reportOn(services, await findEvaluation(services, id));
    if (options.json) printJson(made);
    else print(reportView(made, styleFor(process.stdout)));
  });
}

export function compare(baselineId: string, candidateId: string | undefined, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services }) => {
    const [baseline, candidate] = [
      await findEvaluation(services, baselineId),
      await findEvaluation(services, candidateId),
    ];
    const comparison = await compareEvaluations(services, baseline, candidate);
    if (options.json) printJson(comparison);
    else print(comparisonView(comparison, styleFor(process.stdout)));
    if (comparison.regressed) process.exitCode = 1;
  });
}
