import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Services } from "../app/services.js";
import { type McpOrder, openDesk } from "./desk.js";
import { createMcpServer } from "./server.js";

/** Serves the program that started this process, as `user`, until it closes standard input or `stop` aborts. */
export async function serveOverStdio(
  services: Services,
  order: McpOrder,
  user: string,
  stop: AbortSignal,
): Promise<void> {
  const desk = await openDesk(services, order, false);
  await new Promise<void>((ended) => {
    const transport = new StdioServerTransport();
    const server = serveStdio(() => createMcpServer(desk, { name: user, role: "operator" }), {
      transport,
      onerror: (error) => desk.log(error.message),
    });
    // The transport closes at the end of input, and also on a message that is too large.
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      ended();
    };
    stop.addEventListener("abort", () => void server.close().finally(ended));
    if (stop.aborted) void server.close().finally(ended);
  });
  await desk.close();
}
