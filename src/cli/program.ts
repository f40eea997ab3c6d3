import { Argument, Command, Option } from "commander";
import { ownVersion } from "../config/version.js";
import { addCampaignCommands } from "./campaign-commands.js";
import { completionScript, SHELLS } from "./completion.js";
import { addEvalCommands } from "./eval-commands.js";
import {
  amount,
  commaSeparated,
  hash,
  logFormatOption,
  modelOption,
  port,
  repoOption,
  time,
  wholeNumber,
  withModelOptions,
} from "./options.js";
import { addRolloutCommands } from "./report-commands.js";

/** Commands load only when they run, which keeps `--help` quick. */
const run = () => import("./commands/run.js");
const remote = () => import("./remote/commands.js");
const isRemote = (command: Command): boolean => Boolean(command.optsWithGlobals().server);
const runs = (command: Command) => (isRemote(command) ? remote() : import("./commands/runs.js"));
const setup = () => import("./commands/setup.js");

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
  addWorkCommands(program);
  addReviewCommand(program);
  addSearchCommand(program);
  addRunsCommands(program.command("runs").description("list, inspect and steer runs"));
  addPolicyCommands(program.command("policy").description("see what the policy would decide"));
  addSuppressionsCommands(program.command("suppressions").description("see and undo what people have dismissed"));
  addAuditCommands(program.command("audit").description("check and export the record of who asked for what"));
  addStateCommands(program.command("state").description("back up and restore the store, or move it into PostgreSQL"));
  addCampaignCommands(program.command("campaign").description("make one change in many repositories"));
  addEvalCommands(program.command("eval").description("measure a model and settings on your own history"));
  addRolloutCommands(program.command("rollout").description("follow shadows and canaries, and tune what is admitted"));
  addServeCommand(program);
  addProtocolCommands(program);
  addSetupCommands(program);
  addCompletionCommand(program);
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

function addReviewCommand(program: Command): void {
  program
    .command("review")
    .description("review a pull request, a range of commits or uncommitted work, and reproduce what it finds")
    .argument("[url]", "a pull request's URL")
    .option("--repo <dir-or-url>", "the repository (default: the current folder)")
    .option("--base <ref>", "what the change would be merged into (default: origin/HEAD, main or master)")
    .option("--head <ref>", "the change (default: the working tree as it is)")
    .addOption(modelOption())
    .option("--budget <usd>", "the most that the review may cost (default: 2)", amount)
    .option("--untrusted", "as for a fork: run none of its code, and share nothing with trusted work")
    .option("--allow-execution", "run an untrusted change's tests all the same, in the sandbox")
    .option("--post", "also post the findings and a summary on the pull request")
    .option("--sarif <file>", "also write the findings to a file, as SARIF")
    .option("--again", "start anew, even if this change has a review")
    .action(async (url, _, command) =>
      (await import("./commands/review.js")).reviewChange(url, command.optsWithGlobals()),
    );
}

function addSearchCommand(program: Command): void {
  program
    .command("search")
    .description("rank the files that a ticket or a few words are about, and say why")
    .showHelpAfterError("A sentence goes in quotes, and after -- if it starts with a dash. Add --help for the usage.")
    .argument("<text>", "a ticket, a sentence or a name, or - for standard input")
    .addOption(repoOption())
    .option("--rev <ref>", "the commit to search (default: HEAD, with uncommitted edits)")
    .option("--limit <n>", "how many files", wholeNumber, 10)
    .addOption(
      new Option("--symbol", "take the text as a name: its definitions, callers and uses").conflicts(["file", "limit"]),
    )
    .addOption(
      new Option("--file", "take the text as a path: its outline, imports, tests and history").conflicts("limit"),
    )
    .action(async (text, { symbol, file }, command) =>
      symbol || file
        ? (await import("./commands/look-up.js")).lookUp(text, command.optsWithGlobals())
        : (await import("./commands/search.js")).searchFiles(text, command.optsWithGlobals()),
    );
}

function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("take tickets from forges and trackers, follow their pull requests, and serve the dashboard and API")
    .option("--host <address>", "where to listen; beyond loopback it needs tokens or OIDC (default: 127.0.0.1)")
    .option("--port <n>", "0 takes any free port (default: 7855)", port)
    .addOption(logFormatOption())
    .action(async (_, command) => (await import("./commands/serve.js")).serve(command.optsWithGlobals()));
  program
    .command("worker")
    .description("join a fleet, and work on the runs that `serve` queues")
    .option("--concurrent-runs <n>", "fixes at once; 0 takes none (default: service.concurrentRuns)", wholeNumber)
    .option("--concurrent-reviews <n>", "the same for reviews (default: service.concurrentReviews)", wholeNumber)
    .option("--port <n>", "serve /metrics and /healthz here; 0 takes any free port", port)
    .option("--host <address>", "where that port listens (default: 127.0.0.1)")
    .addOption(logFormatOption())
    .action(async (_, command) => (await import("./commands/worker.js")).worker(command.optsWithGlobals()));
  program
    .command("fleet")
    .description(
      "start a whole fleet on this machine: PostgreSQL, Temporal's development server, the server and workers",
    )
    .option("--workers <n>", "how many", wholeNumber, 2)
    .option("--port <n>", "the server's; 0 takes any free port (default: 7855)", port)
    .action(async (_, command) => (await import("./commands/local-fleet.js")).localFleet(command.optsWithGlobals()));
  program
    .command("ui")
    .description("serve the dashboard for this machine's runs, and work on those that are started there")
    .option("--repo <dir-or-url>", "a repository to offer for new runs (default: the current folder)")
    .option("--port <n>", "0 takes any free port", port, 7856)
    .action(async (_, command) => (await import("./commands/serve.js")).ui(command.optsWithGlobals()));
}

function addProtocolCommands(program: Command): void {
  withModelOptions(program.command("mcp"))
    .description("offer the index, the sandbox, verify and runs to other agents, as an MCP server")
    .option("--repo <dir-or-url>", "the repository for calls that name none (default on stdio: the current folder)")
    .option("--http", "serve Streamable HTTP to the holders of server.tokens, instead of stdio")
    .option("--host <address>", "where to listen (default: 127.0.0.1)")
    .option("--port <n>", "0 takes any free port (default: 7857)", port)
    .option("--allow-host <names>", "other host names by which clients reach it", commaSeparated)
    .action(async (_, command) => (await import("./commands/mcp.js")).serveMcp(command.optsWithGlobals()));
  withModelOptions(program.command("acp"))
    .description("take tasks from Zed, a JetBrains IDE or another editor, by the Agent Client Protocol")
    .action(async (_, command) => (await import("./commands/acp.js")).serveAcp(command.optsWithGlobals()));
}

function addWorkCommands(program: Command): void {
  withModelOptions(program.command("run"))
    .description("fix a ticket and leave a proven branch; the same command resumes it")
    .showHelpAfterError("A sentence goes in quotes, and after -- if it starts with a dash. Add --help for the usage.")
    .argument(
      "[ticket]",
      "a Markdown, text, JSON or SARIF file, - for standard input, a sentence, an issue's URL or a tracker's key",
    )
    .option("--repo <dir-or-url>", "the repository (default: the issue's own, else the current folder)")
    .option("--base <ref>", "the commit to start from (default: the repository's HEAD)")
    .option("--include-uncommitted", "start from the working tree as it is")
    .option("--failing-test <test>", "a test's file or id, which the change must make pass")
    .option("--finding <n>", "which finding of a SARIF file", wholeNumber)
    .option("--draft", "go on with a vague or large ticket, or without tests, and mark the result unproven")
    .option("--again", "start anew, even if this ticket has a run")
    .action(async (ticket, _, command) =>
      (await (isRemote(command) ? remote() : run())).runTicket(ticket, command.optsWithGlobals()),
    );

  program
    .command("verify")
    .description("prove the change between two commits, with no model")
    .addOption(repoOption())
    .requiredOption("--base <ref>", "what the change would be merged into")
    .requiredOption("--head <ref>", "the change")
    .option("--impacted", "run only the tests near the change")
    .option("--no-hunks", "skip reverting hunks one by one")
    .option("--fresh", "use no stored result")
    .option("--untrusted", "share no environment or stored result with trusted work, as for a fork")
    .addOption(new Option("--markdown", "print the proof as Markdown").conflicts("json"))
    .option("--markdown-file <file>", "also write the proof to a file, as Markdown")
    .action(async (_, command) => (await import("./commands/verify.js")).verifyChange(command.optsWithGlobals()));

  program
    .command("index")
    .description("build or update a repository's index ahead of its first search or run")
    .addOption(repoOption())
    .option("--rev <ref>", "the commit to index (default: HEAD)")
    .option("--no-symbols", "index only the words; a file is then parsed when first asked about")
    .action(async (_, command) => (await import("./commands/index-repository.js")).runIndex(command.optsWithGlobals()));

  withModelOptions(program.command("demo"))
    .description("fix a bug in a bundled example; with no provider key, replay a recorded conversation")
    .action(async (_, command) => (await run()).runDemo(command.optsWithGlobals()));
}

function addRunsCommands(group: Command): void {
  const about = (name: string, description: string): Command =>
    group.command(name).description(description).argument("<id>", "a run's id, or the start of one");

  group
    .command("list")
    .description("list the newest runs")
    .option("--limit <n>", "how many", wholeNumber, 50)
    .action(async (_, command) => (await runs(command)).list(command.optsWithGlobals()));
  about("show", "show what a run did and how it ended").action(async (id, _, command) =>
    (await runs(command)).show(id, command.optsWithGlobals()),
  );
  about("diff", "print a run's change, published or not").action(async (id, _, command) =>
    (await runs(command)).diff(id, command.optsWithGlobals()),
  );
  about("apply", "take a run's change into the working tree").action(async (id, _, command) =>
    (await runs(command)).apply(id, command.optsWithGlobals()),
  );
  withModelOptions(about("resume", "go on with a run that was interrupted or blocked")).action(async (id, _, command) =>
    (await runs(command)).resume(id, command.optsWithGlobals()),
  );
  withModelOptions(about("revise", "answer a hand-back, or ask for a change to the same branch"))
    .argument("<text>", "what the agent should know or do")
    .action(async (id, text, _, command) => (await runs(command)).revise(id, text, command.optsWithGlobals()));
  withModelOptions(about("approve", "grant what a run is waiting for")).action(async (id, _, command) =>
    (await runs(command)).approve(id, command.optsWithGlobals()),
  );
  about("cancel", "stop a run for good; its work stays readable").action(async (id, _, command) =>
    (await runs(command)).cancel(id, command.optsWithGlobals()),
  );
}

function addSuppressionsCommands(group: Command): void {
  const suppressions = () => import("./commands/suppressions.js");
  group
    .command("list")
    .description("list the findings that reviews no longer raise, and how useful each category is")
    .option("--repo <path-or-url>", "only this repository")
    .action(async (_, command) => (await suppressions()).list(command.optsWithGlobals()));
  group
    .command("undo")
    .description("let reviews raise a dismissed finding again")
    .argument("<id>", "a finding's id, or the start of one")
    .action(async (id, _, command) => (await suppressions()).undo(id, command.optsWithGlobals()));
}

function addAuditCommands(group: Command): void {
  const audit = () => import("./commands/audit.js");
  group
    .command("check")
    .description("see that no journal has been changed, cut or deleted")
    .option("--head <hash>", "the head that an earlier check printed, which must still be in the chain", hash)
    .action(async (_, command) => (await audit()).check(command.optsWithGlobals()));
  group
    .command("export")
    .description("print every tool call, diff, approval and outside effect")
    .addOption(new Option("--format <format>", "JSON Lines or CSV").choices(["jsonl", "csv"]).default("jsonl"))
    .option("--run <id>", "only this run")
    .option("--since <time>", "such as 2026-01-31, which is in UTC, or 2026-01-31T09:00:00+01:00", time)
    .option("--until <time>", "not included", time)
    .action(async (_, command) => (await audit()).exportRows(command.optsWithGlobals()));
}

function addStateCommands(group: Command): void {
  const state = () => import("./commands/state.js");
  group
    .command("backup")
    .description("save the whole store, SQLite or PostgreSQL, as one file; runs go on meanwhile")
    .argument("<file>", "a new file")
    .action(async (file, _, command) => (await state()).backup(file, command.optsWithGlobals()));
  group
    .command("restore")
    .description("fill an empty store, SQLite or PostgreSQL, from a backup")
    .argument("<file>", "as `state backup` wrote it")
    .action(async (file, _, command) => (await state()).restore(file, command.optsWithGlobals()));
  group
    .command("move")
    .description("copy this machine's SQLite state into the empty PostgreSQL database of fleet.postgres.url")
    .action(async (_, command) => (await state()).move(command.optsWithGlobals()));
}

function addPolicyCommands(group: Command): void {
  group
    .command("command")
    .description("explain whether the agent may run a command, without running it")
    .argument("<command>", "a shell command in quotes, or - for JSON Lines of { command } on standard input")
    .addOption(repoOption())
    .option("--strict", "judge in strict mode, whatever the settings say")
    .action(async (text, _, command) =>
      (await import("./commands/policy.js")).explainCommand(text, command.optsWithGlobals()),
    );
}

function addSetupCommands(program: Command): void {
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
