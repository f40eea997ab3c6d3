import { LIMITS } from "../app/requests/limits.js";
import { Refusal } from "../app/requests/refusal.js";
import type { Exchange } from "./exchange.js";
import type { ServerParts } from "./parts.js";

export const webhookPath = (name: string): string => `/webhooks/${encodeURIComponent(name)}`;

/**
 * Answers once the delivery is stored. No rate applies before the signature is checked:
 * behind a proxy, junk and real deliveries come from one address.
 */
export async function receiveDelivery({ services, service, readBody }: ServerParts, exchange: Exchange) {
  const name = exchange.req.param("name") ?? "";
  if (!services.connections.trackerNames.includes(name)) throw unknownSource();
  const { incoming } = exchange.env;
  const body = await readBody(incoming, LIMITS.deliveryBytes);
  const headers = Object.fromEntries(Object.entries(incoming.headers).map(([key, value]) => [key, value?.toString()]));
  const result = await service.accept(name, { headers, body });
  switch (result) {
    case "unknown_source":
      throw unknownSource();
    case "bad_signature":
      throw new Refusal(
        "unauthorized",
        "The delivery's signature is missing or wrong.",
        "Give the webhook the secret that this connection's webhookSecretVariable holds.",
      );
    case "malformed":
      throw new Refusal("usage", "The delivery cannot be read.", "Set the webhook's content type to JSON.");
    default:
      // Linear takes any status but 200 for a failure.
      return exchange.json({ result }, 200);
  }
}

const unknownSource = (): Refusal =>
  new Refusal("not_found", "No forge or tracker has this name.", "`pullwright serve` prints the webhooks' addresses.");
