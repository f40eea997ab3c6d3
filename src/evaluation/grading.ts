import type { FixTask, HiddenTests } from "../domain/evaluation.js";
import { head } from "../domain/text.js";
import type { ChangedFile } from "../proof/change.js";
import { summariseTestRun } from "../proof/diagnostics.js";
import { type Answer, type Ground, passedIn, runHiddenTests } from "./hidden-tests.js";

export const notRun = ({ failToPass }: FixTask, detail: string): HiddenTests => ({
  outcome: "not_run",
  stillFailing: failToPass,
  broken: [],
  detail,
});

/** A task may come from another machine or runner, so a result stands only if the tests tell fix from base here. */
export async function grade(
  ground: Ground,
  task: FixTask,
  answer: Answer,
  work: readonly ChangedFile[],
): Promise<HiddenTests> {
  const tryOn = (files: readonly ChangedFile[], wanted = task) => tryOnce(ground, wanted, answer, files);
  let result = await tryOn(work);
  if (result.outcome === "failed") {
    const { stillFailing, broken, detail } = await tryOn(answer.files);
    if (stillFailing.length > 0) return notRun(task, `They fail here on the person's own fix. ${detail}`);
    // Such as SWE-bench's expected failures, and tests that need a network.
    const excused = new Set(broken);
    const counts = (id: string): boolean => !excused.has(id);
    result = { ...result, broken: result.broken.filter(counts) };
    if (result.stillFailing.length > 0) return result;
    // A test that only broke may be flaky.
    result = await tryOn(work, { ...task, passToPass: task.passToPass.filter(counts) });
    if (result.outcome === "failed") return result;
  }
  return (await tryOn([])).stillFailing.length > 0 ? result : notRun(task, "They pass here without any fix.");
}

/** A test that is missing or skipped has not passed. */
async function tryOnce(
  ground: Ground,
  task: FixTask,
  answer: Answer,
  work: readonly ChangedFile[],
): Promise<HiddenTests> {
  const runs = await runHiddenTests(ground, answer, task.testFiles, work);
  // SWE-bench names some tests without their file, and cuts others at the first space in their parameters.
  const spellings = [
    passedIn(runs),
    passedIn(runs, ({ name }) => name),
    passedIn(runs, ({ id }) => /^[^[]+\[\S*/.exec(id)?.[0] ?? id),
  ];
  const unmet = (wanted: readonly string[]) => wanted.filter((id) => !spellings.some((passed) => passed.has(id)));
  const [stillFailing, broken] = [unmet(task.failToPass), unmet(task.passToPass)];
  if (stillFailing.length + broken.length === 0) return { outcome: "passed", stillFailing, broken };
  return { outcome: "failed", stillFailing, broken, detail: head(runs.map(summariseTestRun).join("\n"), 2000) };
}
