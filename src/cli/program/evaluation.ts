import { type Command, Option } from "commander";
import { MERGEABILITY, namesOf } from "../../domain/evaluation-words.js";
import { amount, between, modelOption, time } from "./options.js";

const reports = () => import("../commands/eval-report.js");
const ID = "an evaluation's id, or the start of one";

export function addEvalCommands(group: Command): void {
  group
    .command("mine")
    .description("build a task set from a repository's merged fixes; the same command resumes it")
    .option("--repo <dir-or-url>", "the repository (default: the current folder, or with --from each task's own)")
    .option("--rev <ref>", "the newest commit to look at (default: HEAD)")
    .option("--since <time>", "the oldest, such as 2026-01-31", time)
    .option("--limit <n>", "how many tasks", between(1, 100_000), 30)
    .option("--reviews", "find changes to review instead: those that caused a fixed bug, and clean ones")
    .addOption(
      new Option("--from <file>", "validate the tasks of a file, such as SWE-bench's, instead").conflicts([
        "rev",
        "since",
        "reviews",
      ]),
    )
    .option("--out <file>", "the task set; the tasks that it has are kept", "tasks.json")
    .action(async (_, command) => (await import("../commands/eval-mine.js")).mineTasks(command.optsWithGlobals()));
  group
    .command("run")
    .description("try a model and settings on a task set, publishing nothing; the same command resumes it")
    .argument("<set>", "a file from eval mine or in SWE-bench's format, or negative for the cases that ship")
    .addOption(modelOption())
    .option("-k <n>", "attempts at each task", between(1, 100), 1)
    .option("--budget <usd>", "the most that the whole evaluation may cost", amount, 100)
    .option("--concurrency <n>", "tasks at once", between(1, 64), 1)
    .option("--repo <dir-or-url>", "where the tasks' repository is, if not where the set says")
    .option("--predictions <file>", "also write the first attempts as SWE-bench predictions")
    .option("--again", "start anew, even if this set, model and settings have an evaluation")
    .action(async (set, _, command) =>
      (await import("../commands/eval-run.js")).evaluate(set, command.optsWithGlobals()),
    );
  addReportCommands(group);
}

function addReportCommands(group: Command): void {
  group
    .command("list")
    .description("list the newest evaluations")
    .option("--limit <n>", "how many", between(1, 1000), 20)
    .action(async (_, command) => (await reports()).list(command.optsWithGlobals()));
  group
    .command("report")
    .description("show an evaluation's pass rates, the quality and cost of its changes, and why attempts failed")
    .argument("[id]", `${ID} (default: the newest)`)
    .action(async (id, _, command) => (await reports()).report(id, command.optsWithGlobals()));
  group
    .command("compare")
    .description("pair two evaluations task by task, and exit with 1 if the second is a regression")
    .argument("<baseline>", ID)
    .argument("[candidate]", "likewise (default: the newest)")
    .action(async (baseline, candidate, _, command) =>
      (await reports()).compare(baseline, candidate, command.optsWithGlobals()),
    );
  group
    .command("judge")
    .description("say of a sample of an evaluation's changes whether you would merge them")
    .argument("[id]", `${ID} (default: the newest)`)
    .option("--limit <n>", "the size of the sample", between(1, 1000), 20)
    .optionsGroup("To give one verdict without questions:")
    .option("--run <id>", "the run that made the change")
    .addOption(new Option("--verdict <verdict>", "edit is after small edits").choices(namesOf(MERGEABILITY)))
    .option("--reason <text>", "why")
    .action(async (id, _, command) =>
      (await import("../commands/eval-judge.js")).judgeSample(id, command.optsWithGlobals()),
    );
}
