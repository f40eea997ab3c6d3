import type { EarlierTicket } from "../../codebase/ranking/related.js";
import type { Services } from "../services.js";

const MOST_RUNS = 200;

/** The tickets of the newest fix runs on one repository, each once. Nothing of their conversations is taken. */
export async function earlierTickets({ store }: Services, repo: string): Promise<EarlierTicket[]> {
  const runs = await store.runs.list({ repo, limit: MOST_RUNS });
  const tickets = runs
    .filter(({ kind, request, ticket }) => kind === "fix" && !request.dryRun && !ticket.confidential)
    .map(({ id, ticket: { title, reference }, createdAt }) => ({
      reference: reference ? `${reference} (run ${id})` : `run ${id}`,
      title,
      at: createdAt,
    }));
  return [...new Map(tickets.map((ticket) => [ticket.title, ticket])).values()];
}
