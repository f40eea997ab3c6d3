import { type Command, Option } from "commander";
import { hash, time } from "./options.js";

export function addAuditCommands(group: Command): void {
  const audit = () => import("../commands/audit.js");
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

export function addStateCommands(group: Command): void {
  const state = () => import("../commands/state.js");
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
