import { once } from "node:events";
import { PullwrightError } from "../../domain/errors.js";
import type { DriveOptions } from "../follow-run.js";
import { type Invocation, invoke } from "../invocation.js";
import { createLog } from "../log.js";
import { print, printJson } from "../terminal.js";

interface McpOptions extends DriveOptions {
  readonly repo?: string;
  readonly http?: boolean;
  readonly host?: string;
  readonly port?: number;
  readonly allowHost?: readonly string[];
}

const PORT = 7857;
/** Being told to stop is how a server ends. It needs longer than a command, to let its requests finish. */
const ENDING = { graceMs: 15_000, exitCode: 0 };

export function serveMcp(options: McpOptions): Promise<void> {
  const { repo, model, budget, http, host, port, allowHost } = options;
  if (!http && (host ?? port ?? allowHost) !== undefined) {
    throw new PullwrightError("usage", "--host, --port and --allow-host are for HTTP.", "Add --http.");
  }
  const order = { repo, model, budgetUsd: budget, log: createLog() };
  const serve = async ({ services, signal, user }: Invocation): Promise<void> => {
    if (!http) return (await import("../../mcp/stdio.js")).serveOverStdio(services, order, user, signal);
    const { serveOverHttp } = await import("../../mcp/http.js");
    const address = { host: host || "127.0.0.1", port: port ?? PORT, allowedHosts: allowHost ?? [] };
    const { url, stop } = await serveOverHttp(services, { ...order, ...address });
    if (options.json) printJson({ url });
    else print(`Listening on ${url}`);
    if (!signal.aborted) await once(signal, "abort");
    await stop();
  };
  return invoke(options, serve, ENDING);
}
