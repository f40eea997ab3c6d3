import { type Command, Option } from "commander";
import { MERGEABILITY, namesOf } from "../domain/evaluation-words.js";
import { between } from "./options.js";

const reports = () => import("./commands/eval-report.js");
const rollout = () => import("./commands/rollout.js");
const ID = "an evaluation's id, or the start of one";

export function addReportCommands(group: Command): void {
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
      (await import("./commands/eval-judge.js")).judgeSample(id, command.optsWithGlobals()),
    );
}

export function addRolloutCommands(group: Command): void {
  group
    .command("status")
    .description("show each rollout's mode and results, and whether a canary was withdrawn")
    .action(async (_, command) => (await rollout()).status(command.optsWithGlobals()));
  group
    .command("propose")
    .description("propose admission rules and retry budgets from evaluations and live outcomes")
    .argument("[evaluations...]", "their ids (default: the newest that has fixes)")
    .option("--repo <glob>", "only these repositories, such as acme/shop or acme/*")
    .action(async (ids, _, command) => (await rollout()).proposeSettings(ids, command.optsWithGlobals()));
}
