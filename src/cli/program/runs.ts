import type { Command } from "commander";
import { wholeNumber, withModelOptions } from "./options.js";

const run = () => import("../commands/run.js");
const remote = () => import("../remote/commands.js");
const isRemote = (command: Command): boolean => Boolean(command.optsWithGlobals().server);
const runs = (command: Command) => (isRemote(command) ? remote() : import("../commands/runs.js"));

export function addRunCommands(program: Command): void {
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

  withModelOptions(program.command("demo"))
    .description("fix a bug in a bundled example; with no provider key, replay a recorded conversation")
    .action(async (_, command) => (await run()).runDemo(command.optsWithGlobals()));
}

export function addRunsCommands(group: Command): void {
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
