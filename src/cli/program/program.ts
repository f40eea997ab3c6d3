import { Argument, Command, Option } from "commander";
import { ownVersion } from "../../config/version.js";
import { addCampaignCommands } from "./campaigns.js";
import { addPolicyCommands, addReviewCommand, addSuppressionsCommands, addVerifyCommand } from "./checks.js";
import { completionScript, SHELLS } from "./completion.js";
import { addEvalCommands } from "./evaluation.js";
import { addAuditCommands, addStateCommands } from "./records.js";
import { addRolloutCommands } from "./rollout.js";
import { addRunCommands, addRunsCommands } from "./runs.js";
import { addSearchCommands } from "./search.js";
import { addProtocolCommands, addServeCommands } from "./servers.js";
import { addSetupCommands } from "./setup.js";

/** Only declares the commands. Each loads when it runs, which keeps `--help` quick. */
export function createProgram(): Command {
  const program = new Command("pullwright")
    .description("Turns a ticket into one proven pull request, or hands it back and says why.")
    .version(ownVersion())
    .option("--json", "print one JSON document, with progress on standard error")
    .option("--config <file>", "the operator's settings (default: config.yml in the state folder)")
    .addOption(new Option("--server <url>", "send run, runs and campaign to a service").env("PULLWRIGHT_SERVER"))
    .hook("preSubcommand", refuseStrayServer)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help for the usage.")
    .exitOverride();
  program.commandsGroup("Fix, prove and review:");
  addRunCommands(program);
  addRunsCommands(program.command("runs").description("list, inspect and steer runs"));
  addVerifyCommand(program);
  addReviewCommand(program);
  addSuppressionsCommands(program.command("suppressions").description("see and undo what people have dismissed"));
  addSearchCommands(program);
  addCampaignCommands(program.command("campaign").description("make one change in many repositories"));
  program.commandsGroup("Measure:");
  addEvalCommands(program.command("eval").description("measure a model and settings on your own history"));
  addRolloutCommands(program.command("rollout").description("follow shadows and canaries, and tune what is admitted"));
  program.commandsGroup("Serve:");
  addServeCommands(program);
  addProtocolCommands(program);
  program.commandsGroup("Set up and look after:");
  addSetupCommands(program);
  addPolicyCommands(program.command("policy").description("see what the policy would decide"));
  addAuditCommands(program.command("audit").description("check and export the record of who asked for what"));
  addStateCommands(program.command("state").description("back up and restore the store, or move it into PostgreSQL"));
  addCompletionCommand(program);
  program.helpCommand(true);
  return program;
}

/** The variable may stay set for every command, but the flag must not seem to work where it does nothing. */
function refuseStrayServer(program: Command, command: Command): void {
  if (program.getOptionValueSource("server") !== "cli" || ["run", "runs", "campaign"].includes(command.name())) return;
  program.error(`error: ${command.name()} works on this machine only. --server is for run, runs and campaign.`);
}

function addCompletionCommand(program: Command): void {
  program
    .command("completion")
    .description("print a script that completes commands and flags in your shell")
    .addArgument(new Argument("<shell>").choices(SHELLS))
    .action((shell) => void process.stdout.write(completionScript(program, shell)));
}
