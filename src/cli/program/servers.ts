import type { Command } from "commander";
import { commaSeparated, logFormatOption, port, wholeNumber, withModelOptions } from "./options.js";

export function addServeCommands(program: Command): void {
  program
    .command("serve")
    .description("take tickets from forges and trackers, follow their pull requests, and serve the dashboard and API")
    .option("--host <address>", "where to listen; beyond loopback it needs tokens or OIDC (default: 127.0.0.1)")
    .option("--port <n>", "0 takes any free port (default: 7855)", port)
    .addOption(logFormatOption())
    .action(async (_, command) => (await import("../commands/serve.js")).serve(command.optsWithGlobals()));
  program
    .command("worker")
    .description("join a fleet, and work on the runs that `serve` queues")
    .option("--concurrent-runs <n>", "fixes at once; 0 takes none (default: service.concurrentRuns)", wholeNumber)
    .option("--concurrent-reviews <n>", "the same for reviews (default: service.concurrentReviews)", wholeNumber)
    .option("--port <n>", "serve /metrics and /healthz here; 0 takes any free port", port)
    .option("--host <address>", "where that port listens (default: 127.0.0.1)")
    .addOption(logFormatOption())
    .action(async (_, command) => (await import("../commands/worker.js")).worker(command.optsWithGlobals()));
  program
    .command("fleet")
    .description(
      "start a whole fleet on this machine: PostgreSQL, Temporal's development server, the server and workers",
    )
    .option("--workers <n>", "how many", wholeNumber, 2)
    .option("--port <n>", "the server's; 0 takes any free port (default: 7855)", port)
    .action(async (_, command) => (await import("../commands/local-fleet.js")).localFleet(command.optsWithGlobals()));
  program
    .command("ui")
    .description("serve the dashboard for this machine's runs, and work on those that are started there")
    .option("--repo <dir-or-url>", "a repository to offer for new runs (default: the current folder)")
    .option("--port <n>", "0 takes any free port", port, 7856)
    .action(async (_, command) => (await import("../commands/serve.js")).ui(command.optsWithGlobals()));
}

export function addProtocolCommands(program: Command): void {
  withModelOptions(program.command("mcp"))
    .description("offer the index, the sandbox, verify and runs to other agents, as an MCP server")
    .option("--repo <dir-or-url>", "the repository for calls that name none (default on stdio: the current folder)")
    .option("--http", "serve Streamable HTTP to the holders of server.tokens, instead of stdio")
    .option("--host <address>", "where to listen (default: 127.0.0.1)")
    .option("--port <n>", "0 takes any free port (default: 7857)", port)
    .option("--allow-host <names>", "other host names by which clients reach it", commaSeparated)
    .action(async (_, command) => (await import("../commands/mcp.js")).serveMcp(command.optsWithGlobals()));
  withModelOptions(program.command("acp"))
    .description("take tasks from Zed, a JetBrains IDE or another editor, by the Agent Client Protocol")
    .action(async (_, command) => (await import("../commands/acp.js")).serveAcp(command.optsWithGlobals()));
}
