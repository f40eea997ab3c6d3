import { orderFor } from "../../app/order.js";
import type { Services } from "../../app/services.js";
import type { FixOrder } from "../../app/start-fix.js";
import { installationSettings, resolveSettings } from "../../config/settings-files.js";
import type { RunRequest } from "../../domain/run.js";
import type { Ticket } from "../../domain/ticket.js";
import { matchesName } from "../../policy/globs.js";
import { Refusal } from "../refusal.js";
import { isServed, notServed, servedLocation } from "./repositories.js";

interface Asked extends Pick<RunRequest, "base" | "model" | "budgetUsd" | "draft" | "requestedBy"> {
  readonly ticket: Ticket | string;
  readonly repo?: string;
  readonly again: boolean;
}

/** The order for what a caller asks, if it stays within what the operator serves, pays for and has approved. */
export async function permittedOrder(services: Services, asked: Asked): Promise<FixOrder> {
  const repo = asked.repo === undefined ? undefined : await servedLocation(services, asked.repo);
  if (typeof asked.ticket === "string") await checkTicket(services, asked.ticket);
  else if (repo === undefined) throw new Refusal("usage", "No repository was named.", "Give its URL as `repo`.");
  const order = await orderFor(services, { ...asked, repo, served: true });
  await checkSpending(services, order.request);
  return order;
}

/** Otherwise a run would show its caller any issue that the agent's account can read. */
async function checkTicket(services: Services, urlOrKey: string): Promise<void> {
  const located = await services.connections.locateTicket(urlOrKey);
  const place = located && (await located.tracker.read(located.id)).repository;
  if (!place || !(await isServed(services, { name: place.forge, path: place.path }))) throw notServed("ticket");
}

export function checkBudget({ operator }: Services, repo: string, budgetUsd: number | undefined): void {
  const usual = resolveSettings({ operator, location: repo }).budget.usd;
  const most = Math.max(usual, installationSettings(operator).server.maxBudgetUsd ?? 0);
  if (budgetUsd === undefined || budgetUsd <= most) return;
  const cure = "Ask for no more than that, or have its operator raise server.maxBudgetUsd.";
  throw new Refusal("forbidden", `The server allows a run at most $${most}.`, cure);
}

async function checkSpending(services: Services, { repo, model, budgetUsd }: RunRequest): Promise<void> {
  checkBudget(services, repo, budgetUsd);
  const { models } = resolveSettings({ operator: services.operator, location: repo });
  const usual = models.strong.length > 0 ? models.strong : [await services.defaultModel()];
  const approved = models.approved ?? [];
  if (model === undefined || [...usual, ...models.small].includes(model) || matchesName(approved, model)) return;
  const offered = [...new Set([...usual, ...models.small, ...approved])].filter(Boolean);
  throw new Refusal("forbidden", "The server does not offer this model.", `It offers ${offered.join(", ")}.`);
}
