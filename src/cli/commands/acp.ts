import { serveEditor } from "../../acp/agent.js";
import type { DriveOptions } from "../follow-run.js";
import { invoke } from "../invocation.js";
import { createLog } from "../log.js";

export function serveAcp(options: DriveOptions): Promise<void> {
  return invoke(options, ({ services, signal, user }) =>
    serveEditor({ services, user, model: options.model, budgetUsd: options.budget, log: createLog() }, signal),
  );
}
