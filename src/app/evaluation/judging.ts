import { validate } from "../../config/document.js";
import { PullwrightError } from "../../domain/errors.js";
import type { FixAttempt } from "../../domain/evaluation.js";
import { type Judgement, judgementSchema, type SampledChange } from "../../domain/evaluation-report.js";
import { isDelivered, sampleOf } from "../../evaluation/report/judging.js";
import { labelsOf } from "../../evaluation/report/measured.js";
import type { Services } from "../services.js";
import type { Found } from "./evaluations.js";

type Judge = Pick<Services, "store" | "redactor">;

export async function sampleFor({ store, redactor }: Judge, found: Found, by: string, limit: number) {
  const own = (await store.judgements.list(found.evaluation.id)).filter((judgement) => judgement.by === by);
  const show = async (attempt: FixAttempt): Promise<SampledChange> => ({
    runId: attempt.runId,
    task: labelsOf(attempt),
    ticket: (await store.runs.get(attempt.runId))?.ticket.body ?? "",
    diff: redactor.text(attempt.agent.text),
    own: own.find(({ runId }) => runId === attempt.runId) ?? null,
  });
  return Promise.all(sampleOf(found.attempts).slice(0, limit).map(show));
}

/** `runId` may be the start of one. */
export async function judge(
  { store, redactor }: Judge,
  found: Found,
  given: Omit<Judgement, "at">,
): Promise<Judgement> {
  const { id } = found.evaluation;
  const start = given.runId.trim().toLowerCase();
  const [attempt, other] = found.attempts.filter((each) => start && isDelivered(each) && each.runId.startsWith(start));
  if (!attempt || other) {
    const message = other
      ? `Several runs start with "${given.runId}".`
      : `Evaluation ${id} has no run "${given.runId}" that delivered a change.`;
    throw new PullwrightError("usage", message, `\`pullwright eval judge ${id}\` shows those to judge.`);
  }
  const reason = redactor.text(given.reason?.trim() ?? "").toWellFormed() || undefined;
  const origin = { name: "The verdict", kind: "usage", cure: "Shorten its reason." } as const;
  const judgement = validate(judgementSchema, { ...given, runId: attempt.runId, reason, at: Date.now() }, origin);
  await store.judgements.put(id, judgement);
  return judgement;
}
