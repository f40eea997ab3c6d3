import type { Metrics } from "../../ports/telemetry.js";
import { type Address, drain, listen, urlOf } from "../requests/listening.js";

/** Answers a prober and a scraper. It asks for no token, since no metric names a repository or a run. */
export async function serveWorkerStatus(address: Address, metrics: Metrics) {
  const server = await listen(address);
  server.on("request", async ({ url = "" }, response) => {
    const [path] = url.split("?");
    if (path === "/healthz") return void response.end("ok\n");
    if (path !== "/metrics") return void response.writeHead(404).end("A worker serves /metrics and /healthz.\n");
    const { text, contentType } = await metrics.render();
    response.writeHead(200, { "content-type": contentType }).end(text);
  });
  return { url: urlOf(server, address.host), stop: () => drain(server) };
}
