import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Services } from "../app/services.js";
import { PullwrightError } from "../domain/errors.js";
import { type McpOrder, openDesk } from "./desk.js";
import { createMcpServer } from "./server.js";

const MESSAGE_MB = 10;

/** Serves the program that started this process, as `user`, until it closes standard input or `stop` aborts. */
export async function serveOverStdio(
  services: Services,
  order: McpOrder,
  user: string,
  stop: AbortSignal,
): Promise<void> {
  const desk = await openDesk(services, order, false);
  let isOverrun = false;
  await new Promise<void>((ended) => {
    const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MESSAGE_MB * 2 ** 20 });
    const server = serveStdio(() => createMcpServer(desk, { name: user, role: "operator" }), {
      transport,
      onerror({ message }) {
        if (message.includes("exceeded maximum size")) isOverrun = true;
        else desk.log(message);
      },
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
  if (!isOverrun) return;
  const cure = "Start the server again, and send less in one call. Runs are kept; workspaces are not.";
  throw new PullwrightError("usage", `A message is larger than ${MESSAGE_MB} MB, which ends the connection.`, cure);
}
