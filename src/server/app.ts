import { Hono } from "hono";
import { LIMITS } from "../app/requests/limits.js";
import { createRateLimit } from "../app/requests/rate-limit.js";
import { Refusal, refusalFor, tooMany } from "../app/requests/refusal.js";
import { oneLine } from "../domain/text.js";
import { apiRoutes } from "./api/api.js";
import { API_ROOT, type Exchange, type NodeEnv } from "./exchange.js";
import { serveMetrics } from "./metrics.js";
import { SAFETY_HEADERS, servePages } from "./pages.js";
import type { ServerParts } from "./parts.js";
import { receiveDelivery } from "./webhooks.js";

export function createApp(parts: ServerParts): Hono<NodeEnv> {
  const app = new Hono<NodeEnv>();
  const refuse = createRefuser(parts);

  app.post("/webhooks/:name", (exchange) => receiveDelivery(parts, exchange));
  app.use((exchange, next) => {
    for (const [name, value] of Object.entries(SAFETY_HEADERS)) exchange.header(name, value);
    exchange.header("cache-control", "no-store");
    return next();
  });
  for (const { method, path, answer } of apiRoutes(parts)) app.on(method, API_ROOT + path, answer);
  app.get("/healthz", (exchange) => exchange.text("ok\n"));
  app.get("/metrics", (exchange) => serveMetrics(parts, exchange));
  app.use(servePages(parts));

  const cure = `${API_ROOT}/openapi.json lists the routes.`;
  app.notFound((exchange) => refuse(new Refusal("not_found", "There is no such route.", cure), exchange));
  app.onError(refuse);
  return app;
}

function createRefuser({ services, log }: ServerParts): (error: Error, exchange: Exchange) => Response {
  const refusals = createRateLimit(LIMITS.refusalsPerMinute);

  return (error, exchange) => {
    const address = exchange.env.incoming.socket.remoteAddress ?? "a closed connection";
    let refusal = refusalFor(error);
    const wait = refusal.status < 500 ? refusals(address) : 0;
    if (wait === 0) {
      const request = oneLine(`${exchange.req.method} ${new URL(exchange.req.url).pathname}`, 100);
      const cause = refusal.kind === "internal" ? error.stack : oneLine(refusal.message, 200);
      log(`${request} from ${address}: ${refusal.status} ${cause}`);
    } else if (refusal.kind === "unauthorized") {
      refusal = tooMany("Too many requests from this address were refused.", wait);
    }
    const { kind, message, cure = null, status, headers } = refusal;
    return exchange.json({ error: services.redactor.deep({ kind, message, cure }) }, status, headers);
  };
}
