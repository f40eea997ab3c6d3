import { PullwrightError } from "../../domain/errors.js";
import type { Run } from "../../domain/run.js";
import type { Services } from "../services.js";

const MOST_CANDIDATES = 50;

/** `id` may be the start of an id, as long as only one run has it. Runs that `isVisible` refuses are as if absent. */
export async function findRun({ store }: Services, id: string, isVisible = (_: Run) => true): Promise<Run> {
  const idPrefix = id.trim().toLowerCase();
  const exact = await store.runs.get(idPrefix);
  const found = exact ? [exact] : idPrefix ? await store.runs.list({ idPrefix, limit: MOST_CANDIDATES }) : [];
  const [run, other] = found.filter(isVisible);
  if (!run) throw new PullwrightError("usage", `There is no run "${id}".`, "`pullwright runs list` shows the ids.");
  if (other) throw new PullwrightError("usage", `Several runs start with "${id}".`, "Give more of the id.");
  return run;
}
