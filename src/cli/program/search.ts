import { type Command, Option } from "commander";
import { repoOption, wholeNumber } from "./options.js";

export function addSearchCommands(program: Command): void {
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
        ? (await import("../commands/look-up.js")).lookUp(text, command.optsWithGlobals())
        : (await import("../commands/search.js")).searchFiles(text, command.optsWithGlobals()),
    );
  program
    .command("index")
    .description("build or update a repository's index ahead of its first search or run")
    .addOption(repoOption())
    .option("--rev <ref>", "the commit to index (default: HEAD)")
    .option("--no-symbols", "index only the words; a file is then parsed when first asked about")
    .action(async (_, command) =>
      (await import("../commands/index-repository.js")).runIndex(command.optsWithGlobals()),
    );
}
