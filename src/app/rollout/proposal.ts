import { stringify } from "yaml";
import { merge, namesRepository, resolveSettings } from "../../config/settings-files.js";
import type { Proposal } from "../../domain/rollout.js";
import { groupBy } from "../../evaluation/report/measured.js";
import { courseOf, type PastRun } from "../../evaluation/rollout/history.js";
import { chooseRules } from "../../evaluation/rollout/propose.js";
import { candidateRules } from "../../evaluation/rollout/rules.js";
import { shapeOf } from "../../policy/admission/limits.js";
import type { Store } from "../../ports/store.js";
import { type Found, findEvaluation, newestEvaluation, type Sight } from "../evaluation/evaluations.js";
import type { Services } from "../services.js";

const MOST_LIVE_RUNS = 1000;

export interface ProposalScope {
  /** Default: the newest that has fixes in the scope. */
  readonly evaluations?: readonly string[];
  /** A glob, as in the `repositories` setting. */
  readonly repo?: string;
  readonly sees?: Sight;
}

export async function propose(services: Pick<Services, "store" | "operator">, scope: ProposalScope): Promise<Proposal> {
  const { store, operator } = services;
  const { repo: glob, sees } = scope;
  const covers = (repo: string): boolean => (sees?.(repo) ?? true) && (!glob || namesRepository(glob, repo));
  const hasFixes = ({ attempts }: Found): boolean =>
    attempts.some(({ type, task }) => type === "fix" && covers(task.repo));
  const evaluations = scope.evaluations?.length
    ? await Promise.all(scope.evaluations.map((id) => findEvaluation(services, id, sees)))
    : [await newestEvaluation(services, hasFixes, sees)].filter((found) => found !== undefined);

  const evaluated: PastRun[] = [];
  for (const found of evaluations) evaluated.push(...(await evaluatedRuns(store, found, covers)));
  const live = await liveRuns(store, (await store.facts.repositories()).filter(covers));
  const runs = [...evaluated, ...live];
  const repos = [...new Set(runs.map(({ repo }) => repo))];
  const current = resolveSettings({ operator, location: repos.length === 1 ? repos[0] : undefined });
  const { steps, ...choice } = chooseRules(runs, candidateRules(current, repos));

  const { rollout, ...general } = steps.map(({ rule }) => rule.layer).reduce(merge, {}) as Record<string, unknown>;
  const scoped = glob && Object.keys(general).length > 0 ? { repositories: { [glob]: general } } : general;
  return {
    evaluations: evaluations.map(({ evaluation }) => evaluation.id),
    tasks: groupBy(evaluated, ({ ticket }) => ticket).size,
    liveTickets: live.length,
    ...choice,
    rules: steps.map(({ rule, forecast }) => ({ rule: rule.text, ...forecast })),
    settings: steps.length > 0 ? stringify({ ...scoped, rollout }) : null,
  };
}

/** An attempt stands for a merge if it passed, unless most of those who judged it would reject it. */
async function evaluatedRuns(store: Store, { evaluation, attempts }: Found, covers: (repo: string) => boolean) {
  const judged = groupBy(await store.judgements.list(evaluation.id), ({ runId }) => runId);
  const runs: PastRun[] = [];
  for (const { type, task, runId, passed } of attempts) {
    const entries = type === "fix" && covers(task.repo) ? await store.journals.read(runId) : [];
    if (entries.length === 0) continue;
    const run = task.ticketFrom === "commit_message" ? undefined : await store.runs.get(runId);
    const verdicts = judged.get(runId) ?? [];
    const isRejected = 2 * verdicts.filter(({ verdict }) => verdict === "reject").length > verdicts.length;
    const shape = run && shapeOf(run.ticket);
    runs.push({
      ticket: `task:${task.id}`,
      repo: task.repo,
      shape,
      merged: passed && !isRejected,
      ...courseOf(entries),
    });
  }
  return runs;
}

/** Each ticket's newest run, if its pull request was merged or closed, or it stands handed back. */
async function liveRuns(store: Store, repos: readonly string[]): Promise<PastRun[]> {
  await store.facts.catchUp();
  const listed = await store.facts.list({ kind: "fix", repos, limit: MOST_LIVE_RUNS });
  const runs: PastRun[] = [];
  for (const [ticket, [{ id, facts }]] of groupBy(listed, ({ facts }) => `${facts.repo} ${facts.ticket}`)) {
    const { followed, outcome, status, finalStatus, repo } = facts;
    if (!followed || !(outcome || (status === "ended" && finalStatus === "needs_human"))) continue;
    const [run, entries] = [await store.runs.get(id), await store.journals.read(id)];
    const merged = outcome?.state === "merged" && !outcome.reverted;
    if (run && entries.length > 0)
      runs.push({ ticket, repo, shape: shapeOf(run.ticket), merged, ...courseOf(entries) });
  }
  return runs;
}
