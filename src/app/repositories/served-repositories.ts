import { installationSettings } from "../../config/settings-files.js";
import type { Services } from "../services.js";

/** The paths on one forge that the service works on: those that it lists, and those that trackers' projects lead to. */
export function servedPaths({ operator }: Pick<Services, "operator">, forge: string): string[] {
  const { forges, trackers } = installationSettings(operator);
  const ofProjects = Object.values(trackers)
    .flatMap(({ projects }) => Object.values(projects))
    .flatMap((place) => (place.startsWith(`${forge}:`) ? place.slice(forge.length + 1) : []));
  return [...new Set([...(forges[forge]?.repositories ?? []), ...ofProjects])];
}
