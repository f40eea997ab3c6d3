import { isRecord } from "../../config/document.js";
import { installationSettings, namesRepository, type SettingsLayer } from "../../config/settings-files.js";
import { keyOf } from "../../domain/digest.js";
import type { Enrolment } from "../../domain/rollout.js";
import { lotOf } from "../statistics/lottery.js";

type Configured = ReturnType<typeof installationSettings>["rollout"][string];

export interface Rollout extends Omit<Configured, "settings"> {
  readonly name: string;
  readonly key: string;
  /** As they were written, without defaults, which would undo the operator's own. */
  readonly settings: SettingsLayer;
}

export function rolloutsIn(operator: SettingsLayer): Rollout[] {
  if (!isRecord(operator.rollout)) return [];
  const written = operator.rollout;
  return Object.entries(installationSettings({ rollout: written }).rollout).map(([name, configured]) => {
    const own = written[name];
    const settings = isRecord(own) && isRecord(own.settings) ? own.settings : {};
    return { ...configured, name, settings, key: keyOf("rollout", name, configured.mode, inOrder(settings)) };
  });
}

/** Moving a line in the file must not bring a withdrawn canary back. */
function inOrder(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inOrder);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, inOrder(value[key])]),
  );
}

/** The one that governs a ticket. `locations` are the names that its repository goes by. */
export function rolloutFor(rollouts: readonly Rollout[], locations: readonly string[], ticketId = "") {
  const project = /^(\w+)-\d+$/.exec(ticketId)?.[1]?.toUpperCase();
  return rollouts.findLast(
    ({ repositories, projects }) =>
      projects.some((key) => key.toUpperCase() === project) ||
      repositories.some((glob) => locations.some((location) => namesRepository(glob, location))),
  );
}

/** A ticket's lot never changes, so it keeps its arm on any replica, and a larger share only adds tickets. */
export function enrol({ name, key, percent, settings }: Rollout, mode: Enrolment["mode"], ticket: string): Enrolment {
  const share = mode === "canary" ? percent / 100 : 1;
  return { name, key, mode, ticket, share, ...(lotOf(key, ticket) < share && { settings }) };
}
