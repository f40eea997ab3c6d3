import { type Command, Option } from "commander";
import { commaSeparated, modelOption, wholeNumber } from "./options.js";

const setup = () => import("../commands/setup.js");

export function addSetupCommands(program: Command): void {
  program
    .command("doctor")
    .description("check the sandbox, git, the model, the toolchains, forges and trackers")
    .option("--repo <dir-or-url>", "also install this repository and try its tests")
    .option("--base <ref>", "the commit of that repository (default: its HEAD)")
    .addOption(modelOption())
    .action(async (_, command) => (await setup()).runDoctor(command.optsWithGlobals()));
  program
    .command("init")
    .description("write starting settings for this machine and a repository, and connect a forge")
    .option("--repo <dir-or-url>", "the repository (default: the current folder)")
    .addOption(modelOption())
    .optionsGroup("To connect a forge without questions:")
    .addOption(new Option("--forge <kind>", "Forgejo is gitea").choices(["github", "gitlab", "gitea", "azure"]))
    .option("--url <address>", "its address in a browser")
    .option("--name <name>", "its name in the settings (default: its kind)")
    .option("--token-variable <name>", "the variable that holds the token (default: GITHUB_TOKEN and so on)")
    .option("--repositories <paths>", "those to serve, such as acme/shop,acme/site", commaSeparated)
    .option("--webhook-secret-variable <name>", "the variable that holds the webhook's secret")
    .action(async (_, command) => (await setup()).runInit(command.optsWithGlobals()));
  program
    .command("clean")
    .description("remove old workspaces, mirrors, environments and stored results, and runs past their retention")
    .option("--older-than <days>", "keep what was used more recently", wholeNumber, 14)
    .action(async (_, command) => (await setup()).runClean(command.optsWithGlobals()));
}
