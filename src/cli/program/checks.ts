import { type Command, Option } from "commander";
import { SEVERITIES } from "../../domain/review.js";
import { amount, modelOption, repoOption } from "./options.js";

export function addVerifyCommand(program: Command): void {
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
    .action(async (_, command) => (await import("../commands/verify.js")).verifyChange(command.optsWithGlobals()));
}

export function addReviewCommand(program: Command): void {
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
    .option("--run-untrusted", "run an untrusted change's tests all the same, in the sandbox")
    .option("--post", "also post the findings and a summary on the pull request")
    .addOption(
      new Option("--fail-on <severity>", "exit with 1 if a test or a check shows a fault this grave").choices(
        SEVERITIES,
      ),
    )
    .option("--markdown-file <file>", "also write the review to a file, as Markdown")
    .option("--sarif <file>", "also write the findings to a file, as SARIF")
    .option("--again", "start anew, even if this change has a review")
    .action(async (url, _, command) =>
      (await import("../commands/review.js")).reviewChange(url, command.optsWithGlobals()),
    );
}

export function addSuppressionsCommands(group: Command): void {
  const suppressions = () => import("../commands/suppressions.js");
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

export function addPolicyCommands(group: Command): void {
  group
    .command("command")
    .description("explain whether the agent may run a command, without running it")
    .argument("<command>", "a shell command in quotes, or - for JSON Lines of { command } on standard input")
    .addOption(repoOption())
    .option("--strict", "judge in strict mode, whatever the settings say")
    .action(async (text, _, command) =>
      (await import("../commands/policy.js")).explainCommand(text, command.optsWithGlobals()),
    );
}
