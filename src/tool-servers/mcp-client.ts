import { type CallToolResult, Client } from "@modelcontextprotocol/client";
import { ownVersion } from "../config/version.js";
import type { Json } from "../domain/conversation.js";
import { explain, PullwrightError } from "../domain/errors.js";
import { oneLine, tail } from "../domain/text.js";
import type { ToolServer } from "../ports/tool-server.js";
import { type ServerSpec, transportFor } from "./transport.js";

/** Of a command's standard error, in characters. */
const LAST_WORDS = { kept: 64_000, shown: 400 } as const;

interface Patience {
  readonly signal: AbortSignal;
  readonly timeout: number;
}

/** It offers the server nothing in return: no model, no files and no person to ask. */
export function createMcpClient(spec: ServerSpec): ToolServer {
  const { name, settings } = spec;
  const timeout = Math.ceil(settings.timeoutSeconds * 1000);
  let open: { readonly client: Client; end(): Promise<void> } | undefined;
  let lastWords = "";

  async function connected(patience: Patience): Promise<Client> {
    if (open?.client.transport) return open.client;
    lastWords = "";
    const transport = transportFor(spec, (text) => {
      lastWords = tail(lastWords + text, LAST_WORDS.kept);
    });
    // Some older servers leave the probe for the newer protocol unanswered, and must have time left after it.
    const versionNegotiation = { mode: "auto", probe: { timeoutMs: timeout / 2 } } as const;
    const client = new Client({ name: "pullwright", version: ownVersion() }, { versionNegotiation });
    open = { client, end: () => client.close().finally(() => transport.close()) };
    await client.connect(transport, patience);
    return client;
  }

  async function disconnect(): Promise<void> {
    const closing = open?.end();
    open = undefined;
    await closing?.catch(() => {});
  }

  async function ask<Answer>(caller: AbortSignal, use: (client: Client, patience: Patience) => Promise<Answer>) {
    const deadline = AbortSignal.timeout(timeout);
    const patience = { signal: AbortSignal.any([caller, deadline]), timeout };
    try {
      return await use(await connected(patience), patience);
    } catch (error) {
      const cause = deadline.aborted ? `It gave no answer in ${settings.timeoutSeconds} s.` : causeOf(error);
      await disconnect();
      caller.throwIfAborted();
      if (error instanceof PullwrightError) throw error;
      const cure = `See that it runs, and that mcpServers.${name} is right.`;
      const words = `${spec.redact(cause)} ${tail(spec.redact(lastWords), LAST_WORDS.shown)}`;
      throw new PullwrightError("remote", `The MCP server ${name} failed: ${oneLine(words, 1000)}`, cure);
    }
  }

  return {
    async list(signal) {
      const { tools } = await ask(signal, (client, patience) => client.listTools(undefined, patience));
      return tools.map(({ name, description = "", inputSchema }) => ({
        name,
        description,
        inputSchema: inputSchema as Json,
      }));
    },
    async call(tool, input, signal) {
      const call = { name: tool, arguments: input as Record<string, unknown> };
      const result = await ask(signal, (client, patience) => client.callTool(call, patience));
      return { text: textOf(result), isError: result.isError === true };
    },
    async close() {
      await disconnect();
      await spec.dispatcher?.destroy();
    },
  };
}

/** `fetch` says only "fetch failed", and keeps the reason below. */
function causeOf(error: unknown): string {
  const below = error instanceof Error && error.cause instanceof Error ? causeOf(error.cause) : "";
  return explain(error).includes(below) ? explain(error) : `${explain(error)}: ${below}`;
}

function textOf({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0) return structuredContent === undefined ? "" : JSON.stringify(structuredContent);
  return content
    .map((part) => {
      if (part.type === "text") return part.text;
      if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
      return part.type === "resource" && "text" in part.resource ? part.resource.text : `[${part.type} left out]`;
    })
    .join("\n");
}
