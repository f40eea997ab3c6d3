import { startLocalService } from "../app/dashboard/local-service.js";
import type { PrivateWorkspace } from "../app/repositories/private-workspace.js";
import type { Caller } from "../app/requests/access.js";
import type { Service } from "../app/service/service.js";
import type { Services } from "../app/services.js";
import type { Budget } from "../config/budget-settings.js";
import { resolveSettings } from "../config/settings-files.js";
import type { RunRequest } from "../domain/run.js";
import { createRepositories, type Repositories } from "./repositories.js";
import { Workspaces } from "./workspaces.js";

/** docs/mcp.md states each of these. */
export const MCP_LIMITS = {
  workspacesPerCaller: 4,
  workspaces: 32,
  idleMinutes: 30,
  callsPerCaller: 16,
  runs: 4,
  outputCharacters: 60_000,
} as const;

export interface McpOrder extends Pick<RunRequest, "model" | "budgetUsd"> {
  /** For calls that name none. */
  readonly repo?: string;
  log(text: string): void;
}

/** What all requests to one MCP server share. */
export interface Desk extends Pick<McpOrder, "log"> {
  readonly services: Services;
  /** Over HTTP. Its work is then treated as the service's: commands are strict by default. */
  readonly served: boolean;
  /** What only the one who starts the server can choose for its runs. */
  readonly spending: Pick<RunRequest, "model" | "budgetUsd">;
  readonly budget: Budget;
  readonly repositories: Repositories;
  readonly workspaces: Workspaces<PrivateWorkspace>;
  readonly runs: Service;
  /** How many calls each caller has under way. */
  readonly busy: Map<string, number>;
  readonly stopping: AbortSignal;
  close(): Promise<void>;
}

/** One call's view of the server. */
export interface Visit {
  readonly desk: Desk;
  readonly caller: Caller;
  onProgress(text: string): void;
}

export async function openDesk(services: Services, order: McpOrder, served: boolean): Promise<Desk> {
  const { repo, model, budgetUsd } = order;
  const log = (text: string): void => order.log(services.redactor.text(text));
  const idleMs = served ? MCP_LIMITS.idleMinutes * 60_000 : undefined;
  const limits = { perOwner: MCP_LIMITS.workspacesPerCaller, inAll: MCP_LIMITS.workspaces, idleMs };
  const workspaces = new Workspaces<PrivateWorkspace>(limits, log);
  const repositories = await createRepositories(services, repo, served);
  // Watchers read the journal, which also shows what other processes do.
  const observer = { onEntry() {}, onAnnouncement() {} };
  const runs = await startLocalService(services, { observer, log }, served);
  const stop = new AbortController();
  return {
    services,
    served,
    spending: { model, budgetUsd },
    budget: resolveSettings({ operator: services.operator }).budget,
    repositories,
    workspaces,
    runs,
    busy: new Map(),
    stopping: stop.signal,
    log,
    async close() {
      stop.abort();
      await Promise.all([runs.stop(), workspaces.closeAll()]);
    },
  };
}
