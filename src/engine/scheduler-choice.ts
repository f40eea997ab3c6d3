import type { RunProgress } from "../domain/run.js";
import type { QueuedRun } from "../ports/agenda.js";

/** Work takes a sandbox and tokens, and is limited. Anything else is a look, which no limit holds back. */
export function isWork({ status, stage }: Pick<RunProgress, "status" | "stage">): boolean {
  return status === "active" && stage !== "follow";
}

/** Whether the run needs the model before it can come to rest. */
export function needsModel({ stage }: Pick<RunProgress, "stage">): boolean {
  return ["admit", "prepare", "work", "find", "verify"].includes(stage);
}

/**
 * The next run to work on: from the repository with the fewest at work, then from the one whose turn is longest ago,
 * then the first of `candidates`.
 */
export function fairest(
  candidates: readonly QueuedRun[],
  working: readonly QueuedRun[],
  lastTurns: ReadonlyMap<string, number>,
): QueuedRun | undefined {
  const atWork = new Map<string, number>();
  for (const { repo } of working) atWork.set(repo, (atWork.get(repo) ?? 0) + 1);
  const ahead = (one: QueuedRun, other: QueuedRun): number =>
    (atWork.get(other.repo) ?? 0) - (atWork.get(one.repo) ?? 0) ||
    (lastTurns.get(other.repo) ?? 0) - (lastTurns.get(one.repo) ?? 0);
  return candidates.reduce<QueuedRun | undefined>(
    (best, run) => (best && ahead(run, best) <= 0 ? best : run),
    undefined,
  );
}
