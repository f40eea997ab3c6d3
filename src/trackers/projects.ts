import type { TrackerSettings } from "../config/connection-settings.js";
import type { Diagnosis } from "../domain/diagnosis.js";
import type { TicketProgress, TrackedTicket } from "../ports/tracker.js";

const KEY = /^([A-Z][A-Z\d_]{0,30})-[1-9]\d{0,9}$/;

export const isSameName = (one: string, other: string | undefined): boolean =>
  one.toLowerCase() === other?.toLowerCase();

export const projectKeys = ({ projects }: TrackerSettings): string[] =>
  Object.keys(projects).map((key) => key.toUpperCase());

export const unseenProject = (key: string): Diagnosis => ({
  subject: key,
  status: "problem",
  detail: `The agent's account sees no project or team with the key ${key}.`,
  cure: "Correct the key under `projects`, or give the account access.",
});

/** The ticket's id, if `text` is a key such as `shop-12` in one of the settings' projects. */
export function ticketIdOf(settings: TrackerSettings, text = ""): string | undefined {
  const id = text.trim().toUpperCase();
  return repositoryOf(settings, id) && id;
}

export function repositoryOf({ projects }: TrackerSettings, id: string): TrackedTicket["repository"] {
  const project = KEY.exec(id)?.[1];
  const place = Object.entries(projects).find(([key]) => isSameName(key, project))?.[1];
  const colon = place?.indexOf(":");
  return place && colon ? { forge: place.slice(0, colon), path: place.slice(colon + 1) } : undefined;
}

export const statusFor = ({ statuses }: TrackerSettings, progress: TicketProgress): string | undefined =>
  statuses[progress === "in_review" ? "inReview" : progress];

/** Both trackers' own integrations link a pull request that names the key. */
export const linkLine = ({ id, url }: Pick<TrackedTicket, "id" | "url">): string => `Refs [${id}](${url})`;
