import { PullwrightError } from "../../domain/errors.js";
import type { RunRequest } from "../../domain/run.js";
import type { Ticket } from "../../domain/ticket.js";
import { cloneUrlOf } from "../repositories/clone-url.js";
import type { Services } from "../services.js";
import type { FixOrder } from "./start-fix.js";
import { ticketFrom } from "./tracked-ticket.js";

export interface Wish extends Omit<RunRequest, "repo" | "forge" | "tracked"> {
  /** A text is an issue's URL or a tracker's key. */
  readonly ticket: Ticket | string;
  /** Default: the ticket's own repository, else the current folder. */
  readonly repo?: string;
  readonly again: boolean;
}

/** Reads a ticket from its tracker if need be, and finds the forge that its pull request goes to. */
export async function orderFor(services: Services, { ticket: given, repo, again, ...wishes }: Wish): Promise<FixOrder> {
  const { ticket, tracked, home }: Source =
    typeof given === "string" ? await readTracked(services, given) : { ticket: given };
  return { ticket, again, request: { ...wishes, tracked, ...(await whereaboutsOf(services, repo, home)) } };
}

/** A repository on a connected forge is cloned from where that forge says. */
export async function whereaboutsOf(
  services: Services,
  repo: string | undefined,
  home?: RunRequest["forge"],
): Promise<Pick<RunRequest, "repo" | "forge">> {
  const forge = repo === undefined ? home : await services.connections.locateRepository(repo);
  if (!forge) return { repo: repo ?? "." };
  return { forge, repo: await cloneUrlOf(services, forge) };
}

interface Source extends Pick<RunRequest, "tracked"> {
  readonly ticket: Ticket;
  readonly home?: RunRequest["forge"];
}

async function readTracked(services: Services, urlOrKey: string): Promise<Source> {
  const found = await services.connections.locateTicket(urlOrKey);
  if (!found) {
    const cure =
      "Set its forge's token and address, such as GITHUB_TOKEN and GITHUB_SERVER_URL, or connect it with `pullwright init`. A ticket's URL must be an issue's.";
    throw new PullwrightError("usage", `No connected forge or tracker has the ticket ${urlOrKey}.`, cure);
  }
  const { tracker, id } = found;
  const tracked = await tracker.read(id);
  if (!tracked.open) throw new PullwrightError("usage", `${id} is closed.`, "Reopen it first.");
  return {
    ticket: await ticketFrom(services, tracker, tracked),
    tracked: { tracker: tracker.name, id, url: tracked.url },
    home: tracked.repository && { name: tracked.repository.forge, path: tracked.repository.path },
  };
}
