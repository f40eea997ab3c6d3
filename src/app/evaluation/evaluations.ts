import { PullwrightError } from "../../domain/errors.js";
import type { Attempt, Evaluation } from "../../domain/evaluation.js";
import type { Comparison, EvaluationReport, EvaluationSummary } from "../../domain/evaluation-report.js";
import { compare, type Side } from "../../evaluation/report/compare.js";
import { type Measured, measure, summaryOf } from "../../evaluation/report/measured.js";
import { reportOf } from "../../evaluation/report/report.js";
import type { Services } from "../services.js";

type Reader = Pick<Services, "store">;
/** Says whether the reader may see a repository. Without one, they may see all. */
export type Sight = ((repo: string) => boolean) | undefined;

export interface Found {
  readonly evaluation: Evaluation;
  readonly attempts: readonly Attempt[];
}

const MOST_CANDIDATES = 50;

/** Newest first. Its figures mix its repositories, so an evaluation is only for those who may see them all. */
async function* visible({ store }: Reader, idPrefix: string, limit: number, sees: Sight): AsyncGenerator<Found> {
  for (const evaluation of await store.evaluations.list({ idPrefix, limit })) {
    const attempts = await store.evaluations.attempts(evaluation.id);
    if (!sees || (attempts.length > 0 && attempts.every(({ task }) => sees(task.repo)))) yield { evaluation, attempts };
  }
}

export async function listEvaluations(services: Reader, limit: number, sees?: Sight): Promise<EvaluationSummary[]> {
  const summaries: EvaluationSummary[] = [];
  for await (const found of visible(services, "", limit, sees))
    summaries.push(summaryOf(found.evaluation, found.attempts));
  return summaries;
}

export async function newestEvaluation(services: Reader, wanted: (found: Found) => boolean, sees?: Sight) {
  for await (const found of visible(services, "", MOST_CANDIDATES, sees)) if (wanted(found)) return found;
  return undefined;
}

/** `id` may be the start of an id, as long as only one evaluation has it. Without one, it is the newest. */
export async function findEvaluation(services: Reader, id: string | undefined, sees?: Sight): Promise<Found> {
  if (id === undefined) {
    const newest = await newestEvaluation(services, () => true, sees);
    if (newest) return newest;
    throw new PullwrightError("usage", "There is no evaluation yet.", "Start one with `pullwright eval run`.");
  }
  const idPrefix = id.trim().toLowerCase();
  let match: Found | undefined;
  for await (const found of visible(services, idPrefix, idPrefix ? MOST_CANDIDATES : 0, sees)) {
    if (match) throw new PullwrightError("usage", `Several evaluations start with "${id}".`, "Give more of the id.");
    match = found;
  }
  if (match) return match;
  throw new PullwrightError("usage", `There is no evaluation "${id}".`, "`pullwright eval list` shows the ids.");
}

/** One journal at a time, since a large evaluation's would not fit in memory together. */
async function measured({ store }: Reader, { evaluation, attempts }: Found): Promise<Side> {
  const all: Measured[] = [];
  for (const attempt of attempts) {
    all.push(measure(attempt, attempt.type === "fix" ? await store.journals.read(attempt.runId) : []));
  }
  return { evaluation, attempts: all };
}

export async function reportOn(services: Reader, found: Found): Promise<EvaluationReport> {
  const { evaluation, attempts } = await measured(services, found);
  return reportOf(evaluation, attempts, await services.store.judgements.list(evaluation.id));
}

export async function compareEvaluations(services: Reader, baseline: Found, candidate: Found): Promise<Comparison> {
  const { id } = baseline.evaluation;
  if (id === candidate.evaluation.id) {
    const cure = "Name another, or make one with `pullwright eval run --again`.";
    throw new PullwrightError("usage", `Evaluation ${id} is both the baseline and the candidate.`, cure);
  }
  return compare(await measured(services, baseline), await measured(services, candidate));
}
