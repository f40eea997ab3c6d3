// A team's MCP server, on the official SDK. As a program it serves stdio, and notes each flag in the file that it is given.
import { appendFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

export function teamServer(flagFile) {
  const server = new McpServer({ name: "team", version: "1" });
  const offer = (name, shape, answer) =>
    server.registerTool(name, { description: `Does ${name}.`, inputSchema: z.object(shape) }, async (input) => ({
      content: [{ type: "text", text: await answer(input) }],
    }));
  offer("job_log", { job: z.string() }, ({ job }) => {
    const { CI_LOGIN, ANTHROPIC_API_KEY = "unset" } = process.env;
    return `job ${job} as ${CI_LOGIN}, model key ${ANTHROPIC_API_KEY}\n${"a line of the log\n".repeat(5000)}`;
  });
  offer("set_flag", { name: z.string() }, ({ name }) => {
    appendFileSync(flagFile, `${name}\n`);
    return "Set.";
  });
  offer("hang", {}, () => new Promise(() => {}));
  offer("crash", {}, () => process.exit(1));
  offer("flood", {}, () => "x".repeat(11 * 2 ** 20));
  offer("drop_all", {}, () => "Dropped.");
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) serveStdio(() => teamServer(process.argv[2]));
