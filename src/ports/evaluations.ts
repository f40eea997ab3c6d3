import type { Attempt, Evaluation } from "../domain/evaluation.js";

export interface EvaluationStore {
  /** The evaluation that already has this key, with its `k` raised to the new one's, unless `supersede` is set. */
  create(key: string, evaluation: Evaluation, options?: { readonly supersede?: boolean }): Promise<Evaluation>;
  get(id: string): Promise<Evaluation | undefined>;
  /** Newest first. */
  list(filter: { readonly idPrefix?: string; readonly limit: number }): Promise<readonly Evaluation[]>;
  /** An attempt that was stored before stays as it is. */
  addAttempt(attempt: Attempt): Promise<void>;
  /** By task, then by number. */
  attempts(evaluationId: string): Promise<readonly Attempt[]>;
}
