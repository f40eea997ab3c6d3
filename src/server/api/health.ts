import type { Caller } from "../../app/requests/access.js";
import type { ServiceHealth } from "../../app/service/service.js";
import type { ServerParts } from "../parts.js";

/** The queue is shared, but a reason can name a repository. */
export async function healthFor({ service }: ServerParts, { grants }: Caller): Promise<ServiceHealth> {
  const { depth: _depth, ...health } = await service.health();
  if (!grants) return health;
  const paused = new Map(health.paused.map(({ cause, until }) => [cause, { cause, until, reason: REASONS[cause] }]));
  const pollFailures = health.pollFailures.map((each) => ({ ...each, reason: "The service's log says why." }));
  return { ...health, paused: [...paused.values()], pollFailures };
}

const REASONS: Readonly<Record<ServiceHealth["paused"][number]["cause"], string>> = {
  provider: "The model's provider is unavailable.",
  daily_spend: "Today's model cost is at its limit.",
  forge: "A forge is unavailable.",
  open_pull_requests: "A repository is at its limit of agent pull requests.",
  ci: "The branches that wait for CI are at their limit.",
  fleet: "Temporal is down, or no worker takes this work.",
};
