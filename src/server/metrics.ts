import { Refusal } from "../app/requests/refusal.js";
import type { Exchange } from "./exchange.js";
import type { ServerParts } from "./parts.js";

export async function serveMetrics(
  { services, service, identify }: ServerParts,
  exchange: Exchange,
): Promise<Response> {
  const { grants } = await identify(exchange.env.incoming.headers);
  if (grants) throw new Refusal("forbidden", "The metrics cover every repository.", "Read them with a token.");
  const { text, contentType } = await (await services.telemetry.metrics()).render(await service.health());
  return exchange.body(text, 200, { "content-type": contentType });
}
