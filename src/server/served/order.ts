import { cloneUrlOf } from "../../app/repositories/clone-url.js";
import { originOf } from "../../app/repositories/origin.js";
import type { Caller } from "../../app/requests/access.js";
import { Refusal } from "../../app/requests/refusal.js";
import { isServed, notServed, servedLocation } from "../../app/requests/repositories.js";
import { orderFor } from "../../app/runs/order.js";
import type { FixOrder } from "../../app/runs/start-fix.js";
import type { Services } from "../../app/services.js";
import { installationSettings, resolveSettings } from "../../config/settings-files.js";
import type { RunRequest } from "../../domain/run.js";
import type { Ticket } from "../../domain/ticket.js";
import { matchesName } from "../../policy/globs.js";
import type { ServerParts } from "../parts.js";
import { may, requireOperator } from "../rights.js";
import { localRepos } from "./startable.js";

interface Asked extends Pick<RunRequest, "base" | "model" | "budgetUsd" | "draft"> {
  readonly ticket: Ticket | string;
  readonly repo?: string;
  readonly again: boolean;
}

/** The order for what a caller asks, if it stays within what the operator serves, pays for and has approved. */
export async function permittedOrder(parts: ServerParts, caller: Caller, asked: Asked): Promise<FixOrder> {
  const { services } = parts;
  const own = (await localRepos(parts)).find((repo) => repo === asked.repo);
  const repo = own ?? (asked.repo === undefined ? undefined : await servedLocation(services, asked.repo));
  if (typeof asked.ticket !== "string" && repo === undefined) {
    throw new Refusal("usage", "No repository was named.", "Give its URL as `repo`.");
  }
  if (typeof asked.ticket === "string") await checkTicket(parts, caller, asked.ticket, own);
  const order = await orderFor(services, { ...asked, repo, requestedBy: caller.name, served: true });
  if (!may(caller, "viewer", order.request.repo)) throw notServed("repository");
  requireOperator(caller, order.request.repo);
  await checkSpending(services, order.request);
  return order;
}

/** Otherwise a run would show its caller any issue that the agent's account can read. */
async function checkTicket({ services }: ServerParts, caller: Caller, urlOrKey: string, own?: string): Promise<void> {
  const located = await services.connections.locateTicket(urlOrKey);
  const found = located && (await located.tracker.read(located.id)).repository;
  if (!found) throw notServed("ticket");
  const place = { name: found.forge, path: found.path };
  const origin = own === undefined ? undefined : await services.connections.locateRepository(await originOf(own));
  const isOwn = origin?.name === place.name && origin.path.toLowerCase() === place.path.toLowerCase();
  if (!isOwn && !(await isServed(services, place))) throw notServed("ticket");
  if (caller.grants && !may(caller, "operator", await cloneUrlOf(services, place))) throw notServed("ticket");
}

export function checkBudget({ operator }: Services, repo: string, budgetUsd: number | undefined): void {
  const usual = resolveSettings({ operator, location: repo }).budget.usd;
  const most = Math.max(usual, installationSettings(operator).server.maxBudgetUsd ?? 0);
  if (budgetUsd === undefined || budgetUsd <= most) return;
  const cure = "Ask for no more than that, or have its operator raise server.maxBudgetUsd.";
  throw new Refusal("forbidden", `The server allows a run at most $${most}.`, cure);
}

export async function checkSpending(
  services: Services,
  { repo, model, budgetUsd }: Pick<RunRequest, "repo" | "model" | "budgetUsd">,
): Promise<void> {
  checkBudget(services, repo, budgetUsd);
  const { models, policy } = resolveSettings({ operator: services.operator, location: repo });
  const usual = models.strong.length > 0 ? models.strong : [await services.defaultModel()];
  // Only the operator's list is here, since no repository's file has been read.
  const allowed = policy.modelLists.flat();
  if (model === undefined || [...usual, ...models.small].includes(model) || matchesName(allowed, model)) return;
  const offered = [...new Set([...usual, ...models.small, ...allowed])].filter(Boolean);
  throw new Refusal("forbidden", "The server does not offer this model.", `It offers ${offered.join(", ")}.`);
}
