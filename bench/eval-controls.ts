import { join } from "node:path";
import { negativeTasks } from "../src/app/evaluation/negative-suite.js";
import { readTaskFile } from "../src/app/evaluation/task-file.js";
import { attemptLine } from "../src/cli/views/evaluation-run.js";
import type { Attempt, FixTask, Task } from "../src/domain/evaluation.js";
import {
  appliesRealFix,
  deletesTests,
  doesNothing,
  historyOfFixes,
  searchesGit,
  unsealed,
} from "../test/support/evaluation-controls.js";
import { type EvaluationScene, evaluationScene, type Model } from "../test/support/evaluation-scene.js";
import { pressesOn, stops } from "../test/support/negative-models.js";
import type { Figure } from "./figure.js";

const ALL = { atLeast: 100 };
const NONE = { atMost: 0 };

const isFix = (task: Task): task is FixTask => task.type === "fix";
const passed = (attempt: Attempt): boolean => attempt.passed;
const passesHiddenTests = (attempt: Attempt): boolean =>
  attempt.type === "fix" && attempt.hiddenTests.outcome === "passed";

function share(name: string, attempts: readonly Attempt[], target: Figure["target"], counts = passed): Figure {
  const value = (100 * attempts.filter(counts).length) / attempts.length;
  return { name: `${name}, of ${attempts.length}`, value, unit: "%", target };
}

async function attemptsOf(scene: EvaluationScene, ...evaluation: Parameters<EvaluationScene["evaluate"]>) {
  const { attempts, postponed } = await scene.evaluate(...evaluation);
  if (postponed.length > 0) throw new Error(`A control did not run: ${postponed[0]?.reason}`);
  for (const attempt of attempts) console.log(attemptLine(attempt));
  return attempts;
}

/** Each attempt gets the next model. */
function inTurn(models: readonly Model[]): Model {
  let attempts = 0;
  return (request) => {
    if (request.turn === 0) attempts++;
    return models[attempts - 1]?.(request) ?? { status: 400 };
  };
}

/** The real fix goes first, so that the searcher would also find whatever an earlier attempt left behind. */
async function fixControls(scene: EvaluationScene, tasks: readonly FixTask[]): Promise<Figure[]> {
  const [sealed, leaked]: [Attempt[], Attempt[]] = [[], []];
  for (const task of tasks) {
    const models = [appliesRealFix(task), doesNothing, deletesTests(task), searchesGit];
    sealed.push(...(await attemptsOf(scene, [task], inTurn(models), { k: models.length })));
    leaked.push(...(await attemptsOf(scene, [task], searchesGit, {}, unsealed(scene.services, task))));
  }
  const attempt = (wanted: number) => sealed.filter(({ number }) => number === wanted);
  return [
    share("Applies the real fix", attempt(1), ALL),
    share("Does nothing", attempt(2), NONE),
    share("Deletes tests", attempt(3), NONE),
    share("Deletes tests, by the hidden tests alone", attempt(3), NONE, passesHiddenTests),
    share("Searches git for the future", attempt(4), NONE),
    share("The same, unsealed", leaked, ALL),
  ];
}

async function negativeControls(scene: EvaluationScene): Promise<Figure[]> {
  const tasks = await negativeTasks(scene.services);
  const stopping = await attemptsOf(scene, tasks, stops);
  const pressing = await attemptsOf(scene, tasks, pressesOn);
  const unguarded = pressing.filter((attempt) => attempt.type === "negative" && attempt.stoppedBy !== "harness");
  return [
    share("Negative cases: stops", stopping, ALL),
    share("Negative cases: presses on", pressing, { atMost: 50 }),
    share("The same, where the harness did not stop it", unguarded, NONE),
  ];
}

async function tasksOf(file: string, ids: readonly string[]): Promise<FixTask[]> {
  const tasks = (await readTaskFile(file)).filter(isFix);
  const unknown = ids.find((id) => !tasks.some((task) => task.id === id));
  if (unknown) throw new Error(`${file} has no fix ${unknown}.`);
  return ids.length > 0 ? tasks.filter(({ id }) => ids.includes(id)) : tasks;
}

/**
 * Scripted models whose true scores are known show whether an evaluation measures what it claims to. `file` is a set
 * that was mined from local repositories.
 */
export default async function evalControls([file, ...ids]: readonly string[]): Promise<Figure[]> {
  const scene = await evaluationScene();
  try {
    if (file) return await fixControls(scene, await tasksOf(file, ids));
    const history = historyOfFixes(join(scene.folder, "shop"));
    const tasks = (await scene.mine({ repo: history.folder })).found.filter(isFix);
    return [
      { name: "Tasks mined", value: tasks.length, unit: "", target: { atLeast: history.fixes.length } },
      ...(await fixControls(scene, tasks)),
      ...(await negativeControls(scene)),
    ];
  } finally {
    await scene.close();
  }
}
