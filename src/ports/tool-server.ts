import type { Json, ToolSpec } from "../domain/conversation.js";

/**
 * One of the operator's MCP servers. It connects when first asked, and again after a failure.
 * A server that is down, hangs or lacks its credentials is a `remote` or `config` error. All that it says is untrusted.
 */
export interface ToolServer {
  list(signal: AbortSignal): Promise<readonly ToolSpec[]>;
  call(tool: string, input: Json, signal: AbortSignal): Promise<{ readonly text: string; readonly isError: boolean }>;
  close(): Promise<void>;
}
