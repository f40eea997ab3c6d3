import type { Command } from "commander";
import { amount, wholeNumber } from "./options.js";

const campaigns = () => import("../commands/campaign.js");

export function addCampaignCommands(group: Command): void {
  const about = (name: string, description: string): Command =>
    group.command(name).description(description).argument("<name>", "the campaign's name");
  const SOME = ["[repositories...]", "names or globs (default: all)"] as const;

  group
    .command("run")
    .description("carry a campaign out; the same command goes on with it, or updates its pull requests")
    .argument("<file>", "the campaign, in YAML")
    .option("--dry-run", "show the diffs and the estimated cost; call no model and publish nothing")
    .option("--limit <n>", "for a dry run: try only the first repositories", wholeNumber)
    .option("--detach", "leave the work, and the schedule, to `pullwright serve`")
    .action(async (file, _, command) => (await campaigns()).run(file, command.optsWithGlobals()));
  group
    .command("list")
    .description("list the campaigns")
    .option("--limit <n>", "how many", wholeNumber, 50)
    .action(async (_, command) => (await campaigns()).list(command.optsWithGlobals()));
  about("show", "show each repository's status and cost, and the causes of failure")
    .option("--diffs", "also print each repository's change")
    .action(async (name, _, command) => (await campaigns()).show(name, command.optsWithGlobals()));
  about("pause", "start nothing more; runs under way finish").action(async (name, _, command) =>
    (await campaigns()).steer("pause", name, [], command.optsWithGlobals()),
  );
  about("resume", "go on after a pause or a halt, accepting the failures so far")
    .option("--budget <usd>", "a new limit for the whole round", amount)
    .action(async (name, _, command) => (await campaigns()).steer("resume", name, [], command.optsWithGlobals()));
  about("retry", "start over in the repositories that are stuck")
    .argument(...SOME)
    .action(async (name, some, _, command) =>
      (await campaigns()).steer("retry", name, some, command.optsWithGlobals()),
    );
  about("escalate", "open an issue for the owners of each repository that waits for a person")
    .argument(...SOME)
    .action(async (name, some, _, command) =>
      (await campaigns()).steer("escalate", name, some, command.optsWithGlobals()),
    );
}
