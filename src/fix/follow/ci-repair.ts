import { fenced } from "../../domain/fence.js";
import { CI_IS_RERUNNING, type CiJob } from "../../domain/follow-events.js";
import { entriesOf, type JournalEvent } from "../../domain/journal.js";
import { oneLine, plural } from "../../domain/text.js";
import { describeTestRun } from "../../proof/diagnostics.js";
import { commitTree } from "../commit.js";
import { commentOnce } from "../forge-link.js";
import { diagnosticsOf, differences, filesNamed, looksLikeInfrastructure, VERSIONS_SCRIPT } from "./ci-log.js";
import { latestRound, restoring, roundsOf, startRound } from "./rounds.js";
import { rest, type Watch } from "./watch.js";

const MOST_LOGS = 4;
const LOG_LENGTH = 6000;
const MOST_TEST_FILES = 20;

/** Decides what to do about jobs that failed on the pull request's head. */
export async function answerFailure(watch: Watch, failed: readonly CiJob[]): Promise<JournalEvent[]> {
  const { context, live, limits } = watch;
  const { entries } = context.held;
  const names = oneLine(failed.map(({ name }) => name).join(", "), 300);
  const last = latestRound(entries);
  const repairs = roundsOf(entries, "ci");

  const fruitless = repairs.find(({ from }) => from === live.headCommit);
  if (fruitless) {
    if (!fruitless.round.reproduced && (await retryOnce(watch, failed))) return retrying(watch, names);
    return giveUp(watch, [
      `CI fails (${names}), and Pullwright found no repair.`,
      ...(last?.seq === fruitless.seq && last.stop ? [oneLine(last.stop.reason, 1500)] : []),
      ...(fruitless.round.reproduced
        ? []
        : [
            "The harness could not reproduce the failure. The environments differ:",
            fruitless.round.differences.map((line) => `- ${line}`).join("\n"),
          ]),
    ]);
  }

  const logs = await Promise.all(failed.slice(0, MOST_LOGS).map((job) => readLog(watch, job)));
  if (logs.every(({ diagnostics }) => looksLikeInfrastructure(diagnostics)) && (await retryOnce(watch, failed))) {
    return retrying(watch, names);
  }
  if (last?.round.cause === "ci" && last.change && madeWorse(watch, last.from, failed))
    return undo(watch, last.from, names);
  if (repairs.length >= limits.ciRepairs)
    return giveUp(watch, [`CI still fails (${names}) after ${plural(repairs.length, "repair")}.`]);
  return repair(watch, failed, logs, last?.round.cause === "undo");
}

interface JobLog {
  readonly job: CiJob;
  readonly whole: string;
  readonly diagnostics: string;
}

async function readLog({ forge }: Watch, job: CiJob): Promise<JobLog> {
  const whole = [await forge.repository.ciLog(job), job.summary].filter(Boolean).join("\n");
  return { job, whole, diagnostics: diagnosticsOf(whole, LOG_LENGTH) };
}

const retrying = (watch: Watch, names: string): JournalEvent[] =>
  rest(watch, "ready_for_review", `${CI_IS_RERUNNING} ${names} again, as it may be flaky.`);

/** False if every one of the jobs has had its one retry on this commit, or the forge cannot rerun it. */
async function retryOnce({ context, forge, live }: Watch, failed: readonly CiJob[]): Promise<boolean> {
  const { held } = context;
  const before = entriesOf(held.entries, "ci_retried").filter(({ commit }) => commit === live.headCommit);
  let retried = false;
  for (const job of failed.filter(({ name }) => !before.some((entry) => entry.job.name === name))) {
    if (!(await forge.repository.retryJob(job))) continue;
    await held.append([{ type: "ci_retried", commit: live.headCommit, job }]);
    retried = true;
  }
  return retried;
}

/** A job that passed before the repair now fails. One that did not run then tells nothing. */
function madeWorse({ context }: Watch, before: string, failed: readonly CiJob[]): boolean {
  const then = entriesOf(context.held.entries, "ci_observed").findLast(({ commit }) => commit === before)?.jobs ?? [];
  return failed.some(({ name }) => then.some((job) => job.name === name && job.state === "passed"));
}

/** A new commit with the earlier tree, proven like any other. History is not rewritten. */
async function undo({ context, live }: Watch, earlier: string, names: string): Promise<JournalEvent[]> {
  const change = {
    title: "Undo a repair that made CI worse",
    summary: `After the repair, these jobs failed: ${names}.`,
  };
  return [
    { type: "round_started", from: live.headCommit, round: { cause: "undo" } },
    ...restoring(context.held.entries, earlier),
    { type: "change_committed", commit: await commitTree(context, earlier, change), ...change, risks: [] },
    { type: "stage_entered", stage: "prove" },
  ];
}

async function giveUp(watch: Watch, paragraphs: readonly string[]): Promise<JournalEvent[]> {
  const reason = paragraphs.join("\n\n");
  const events = rest(watch, "needs_human", reason, "ci");
  if (events.length > 0) await commentOnce(watch.forge, watch.live.number, `ci:${watch.live.headCommit}`, reason);
  return events;
}

async function repair(
  watch: Watch,
  failed: readonly CiJob[],
  logs: readonly JobLog[],
  wasUndone: boolean,
): Promise<JournalEvent[]> {
  const { failures, versions } = await rerun(watch, logs.map(({ diagnostics }) => diagnostics).join("\n"));
  const unlike = differences(logs.map(({ whole }) => whole).join("\n"), versions);
  const message = [
    wasUndone
      ? "Your last repair broke another job, so it was undone. CI fails as before."
      : "CI fails on your pull request.",
    fenced("ci-log", logs.map(({ job, diagnostics }) => `## ${job.name}\n${diagnostics || "(no log)"}`).join("\n\n")),
    failures
      ? `The harness reproduced it:\n${failures}`
      : `The harness did not reproduce it with the tests that the log names. ${unlike.join(" ")}`,
    "Reproduce the failure, repair its cause, and call finish with a title and summary for the repair. If you cannot reproduce it, or your change did not cause it, change nothing and call hand_back.",
  ];
  const round = {
    cause: "ci",
    failedJobs: failed.map(({ name }) => name),
    reproduced: failures !== "",
    differences: unlike,
  } as const;
  return startRound(watch, round, message.join("\n\n"));
}

/** Runs the test files that the diagnostics name on the pushed tree, in a fresh sandbox. */
async function rerun(
  { context, live, signal }: Watch,
  diagnostics: string,
): Promise<{ failures: string; versions: string }> {
  const { project, baseCommit } = await context.base();
  const repository = await context.repository();
  const files = await (await repository.tree(live.headCommit)).entries();
  const tests = filesNamed(diagnostics, (path) => files.has(path) && project.roleOf(path) === "test").slice(
    0,
    MOST_TEST_FILES,
  );
  const changes = await repository.changesBetween(baseCommit, live.headCommit);
  const workbench = await project.openWorkbench(changes);
  try {
    const failures: string[] = [];
    for (const module of new Set(
      [...tests, ...changes.map(({ path }) => path)].map((path) => project.moduleOf(path)),
    )) {
      if (!module) continue;
      await workbench.prepare(module, { signal });
      const own = tests.filter((path) => project.moduleOf(path) === module);
      const run =
        own.length > 0 && module.tests ? await workbench.runTests(module, { files: own }, { signal }) : undefined;
      if (run && run.exitCode !== 0) failures.push(describeTestRun(run));
    }
    return {
      failures: failures.join("\n\n"),
      versions: (await workbench.run({ script: VERSIONS_SCRIPT, signal })).output,
    };
  } finally {
    await workbench.dispose();
  }
}
