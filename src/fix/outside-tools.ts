import type { Tool } from "../agent/tool.js";
import { chooseTools, outsideTool } from "../agent/tools/outside-tools.js";
import type { Settings } from "../config/settings.js";
import type { ToolServerSettings } from "../config/tool-server-settings.js";
import { isErrorOfKind, PullwrightError } from "../domain/errors.js";
import { type JournalEvent, lastEntry } from "../domain/journal.js";
import type { Journal } from "../ports/journal.js";
import type { ToolServer } from "../ports/tool-server.js";
import { hasConversation } from "./history.js";

export interface ToolServerParts {
  toolServer(name: string, settings: ToolServerSettings): Promise<ToolServer>;
  redact(text: string): string;
}

/** One process's connections to the operator's MCP servers, for one run. */
export class OutsideTools {
  readonly #open = new Map<string, Promise<ToolServer>>();

  constructor(
    private readonly parts: ToolServerParts,
    private readonly journal: Journal,
    private readonly servers: Settings["mcpServers"],
  ) {}

  /** Writes the tools into the journal before the conversation starts, so that they stay the same to its end. */
  async choose(signal: AbortSignal): Promise<void> {
    const { entries } = this.journal;
    const servers = Object.entries(this.servers);
    if (servers.length === 0 || hasConversation(entries) || lastEntry(entries, "outside_tools_chosen")) return;
    const chosen = await Promise.all(servers.map(([name, settings]) => this.#chooseOf(name, settings, signal)));
    const warnings = chosen
      .flatMap(({ problems }) => problems)
      .map((problem): JournalEvent => ({ type: "warning_raised", text: `${problem} The run goes on without it.` }));
    const tools = chosen.flatMap((each) => each.tools);
    await this.journal.append([...warnings, { type: "outside_tools_chosen", tools }]);
  }

  /** What the operator has since withdrawn fails, and what now writes waits for approval. */
  tools(): Tool[] {
    return (lastEntry(this.journal.entries, "outside_tools_chosen")?.tools ?? []).map((chosen) => {
      const settings = this.servers[chosen.server];
      const tier = settings?.tools[chosen.tool];
      const open = async (): Promise<ToolServer> => {
        if (settings && tier) return this.#server(chosen.server, settings);
        throw new PullwrightError("config", "The operator has withdrawn this tool.", "Go on without it.");
      };
      return outsideTool({ ...chosen, writes: chosen.writes || tier === "write" }, open, this.parts.redact);
    });
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map(async (server) => (await server).close()));
  }

  async #chooseOf(name: string, settings: ToolServerSettings, signal: AbortSignal) {
    try {
      return chooseTools(name, settings, await (await this.#server(name, settings)).list(signal), this.parts.redact);
    } catch (error) {
      if (!isErrorOfKind(error, "remote", "config")) throw error;
      return { tools: [], problems: [error.message] };
    }
  }

  #server(name: string, settings: ToolServerSettings): Promise<ToolServer> {
    const server = this.#open.get(name) ?? this.parts.toolServer(name, settings);
    this.#open.set(name, server);
    return server;
  }
}
