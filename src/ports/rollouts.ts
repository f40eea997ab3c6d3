import type { Judgement } from "../domain/evaluation-report.js";
import type { Trial, TrialResult, Withdrawal } from "../domain/rollout.js";

export interface JudgementStore {
  /** Replaces the same person's earlier verdict on the run. */
  put(evaluationId: string, judgement: Judgement): Promise<void>;
  list(evaluationId: string): Promise<readonly Judgement[]>;
}

/** The store itself adds a run's trial, and the job that follows it, in the transaction that creates the run. */
export interface RolloutStore {
  /** Those with a result first, in the order in which they got it. */
  trials(key: string): Promise<readonly Trial[]>;
  /** The first result stays. */
  settle(runId: string, result: TrialResult): Promise<void>;
  /** The first withdrawal stays. */
  withdraw(key: string, withdrawal: Withdrawal): Promise<void>;
  withdrawal(key: string): Promise<Withdrawal | undefined>;
}
