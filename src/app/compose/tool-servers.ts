import type { ToolServerSettings } from "../../config/tool-server-settings.js";
import type { ToolServer } from "../../ports/tool-server.js";
import { createMcpClient } from "../../tool-servers/mcp-client.js";
import type { Services } from "../services.js";
import { dispatcherFor } from "./dispatcher.js";

export function composeToolServer(
  { host: { variables }, home, redactor }: Pick<Services, "host" | "home" | "redactor">,
  name: string,
  settings: ToolServerSettings,
): ToolServer {
  // The server's own timeoutSeconds bounds each call.
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const dispatcher = settings.url ? dispatcherFor(new URL(settings.url), variables, patient) : undefined;
  return createMcpClient({ name, settings, variables, folder: home, dispatcher, redact: redactor.text });
}
