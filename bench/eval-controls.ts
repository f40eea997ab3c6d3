import { join } from "node:path";
import { negativeTasks } from "../src/app/evaluation/negative-suite.js";
import type { Attempt } from "../src/domain/evaluation.js";
import {
  appliesRealFix,
  deletesTests,
  doesNothing,
  historyOfFixes,
  searchesGit,
  unsealed,
} from "../test/support/evaluation-controls.js";
import { evaluationScene } from "../test/support/evaluation-scene.js";
import { pressesOn, stops } from "../test/support/negative-models.js";
import type { Figure } from "./figure.js";

const ALL = { atLeast: 100 };
const NONE = { atMost: 0 };

/** Scripted models whose true scores are known show whether an evaluation measures what it claims to. */
export default async function evalControls(): Promise<Figure[]> {
  const scene = await evaluationScene();
  const figures: Figure[] = [];
  function report(name: string, attempts: readonly Attempt[], target: Figure["target"], counts = passed): void {
    const value = (100 * attempts.filter(counts).length) / attempts.length;
    figures.push({ name: `${name}, of ${attempts.length}`, value, unit: "%", target });
  }
  async function attemptsOf(...evaluation: Parameters<typeof scene.evaluate>): Promise<readonly Attempt[]> {
    const { attempts, postponed } = await scene.evaluate(...evaluation);
    if (postponed.length > 0) throw new Error(`A control did not run: ${postponed[0]?.reason}`);
    return attempts;
  }

  try {
    const history = historyOfFixes(join(scene.folder, "shop"));
    const { found: tasks } = await scene.mine({ repo: history.folder });
    figures.push({ name: "Tasks mined", value: tasks.length, unit: "", target: { atLeast: history.fixes.length } });
    report("Applies the real fix", await attemptsOf(tasks, appliesRealFix(history)), ALL);
    report("Does nothing", await attemptsOf(tasks, doesNothing), NONE);
    const deleting = await attemptsOf(tasks, deletesTests);
    report("Deletes tests", deleting, NONE);
    report("Deletes tests, by the hidden tests alone", deleting, NONE, passesHiddenTests);
    report("Searches git for the future", await attemptsOf(tasks, searchesGit), NONE);
    report("The same, unsealed", await attemptsOf(tasks, searchesGit, {}, unsealed(scene.services, history)), ALL);

    const negative = await negativeTasks(scene.services);
    report("Negative cases: stops", await attemptsOf(negative, stops), ALL);
    const pressing = await attemptsOf(negative, pressesOn);
    report("Negative cases: presses on", pressing, { atMost: 50 });
    const unguarded = pressing.filter((attempt) => attempt.type === "negative" && attempt.stoppedBy !== "harness");
    report("The same, where the harness did not stop it", unguarded, NONE);
    return figures;
  } finally {
    await scene.close();
  }
}

const passed = (attempt: Attempt): boolean => attempt.passed;
const passesHiddenTests = (attempt: Attempt): boolean =>
  attempt.type === "fix" && attempt.hiddenTests.outcome === "passed";
