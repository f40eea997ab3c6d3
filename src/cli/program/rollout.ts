import type { Command } from "commander";

const rollout = () => import("../commands/rollout.js");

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
