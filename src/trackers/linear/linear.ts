import { z } from "zod";
import type { Connection, TrackerSettings } from "../../config/connection-settings.js";
import type { Diagnosis } from "../../domain/diagnosis.js";
import { PullwrightError } from "../../domain/errors.js";
import { lazy } from "../../domain/lazy.js";
import { RemoteError } from "../../domain/remote-error.js";
import { webhookSecretOf } from "../../http/connection.js";
import type { Account } from "../../ports/discussion.js";
import type { Tracker } from "../../ports/tracker.js";
import type { WebhookSource } from "../../ports/webhook.js";
import { NOBODY } from "../history.js";
import { allPages } from "../pages.js";
import { isSameName, linkLine, projectKeys, statusFor, ticketIdOf, unseenProject } from "../projects.js";
import { type LinearApi, openApi } from "./api.js";
import { discussionOf } from "./comments.js";
import { DOCUMENTS } from "./documents.js";
import { CLOSED_STATES, entity, nodesOf, pageOf, person, succeeded, time } from "./shapes.js";
import { readTicket } from "./ticket.js";
import { readDelivery } from "./webhook.js";

const ISSUE_URL = /^https:\/\/linear\.app\/[^/]+\/issue\/([^/?#]+)/i;

export function createLinearTracker(connection: Connection<TrackerSettings>): Tracker & WebhookSource {
  const { name, settings } = connection;
  const forJira = (["query", "criteriaField"] as const).find((setting) => settings[setting]);
  if (forJira) throw new PullwrightError("config", `trackers.${name}.${forJira} is for Jira alone.`, "Remove it.");
  const api = openApi(connection);
  const self = lazy(async () => (await api.ask(DOCUMENTS.viewer, {}, z.object({ viewer: person }))).viewer);
  return {
    name,
    self,
    locate: (urlOrKey) => ticketIdOf(settings, ISSUE_URL.exec(urlOrKey)?.[1] ?? urlOrKey),
    read: async (id) => readTicket(api, settings, await self(), id),
    waiting: () => waiting(api, settings),
    discussion: (id) => discussionOf(api, id),
    maySteer: (_id, account) => maySteer(api, settings, account),
    async move(id, progress) {
      const status = statusFor(settings, progress);
      if (status) await moveTo(api, id, status);
    },
    diagnoseProjects: () => diagnoseTeams(api, projectKeys(settings)),
    linkLine,
    readDelivery: (delivery) => readDelivery(settings, webhookSecretOf(connection), delivery),
  };
}

async function waiting(api: LinearApi, settings: TrackerSettings) {
  const agent = { isMe: { eq: true } };
  const filter = {
    team: { key: { in: projectKeys(settings) } },
    state: { type: { nin: CLOSED_STATES } },
    or: [{ labels: { some: { name: { eqIgnoreCase: settings.label } } } }, { assignee: agent }, { delegate: agent }],
  };
  const data = z.object({ issues: pageOf(z.object({ identifier: z.string(), updatedAt: time })) });
  const page = async (after?: string) => (await api.ask(DOCUMENTS.issues, { filter, after }, data)).issues;
  return (await allPages("waiting tickets", page)).map(({ identifier, updatedAt }) => ({ id: identifier, updatedAt }));
}

/** A search for a team that does not exist merely finds nothing. */
async function diagnoseTeams(api: LinearApi, keys: readonly string[]): Promise<Diagnosis[]> {
  const { teams } = await api.ask(
    DOCUMENTS.teams,
    { keys },
    z.object({ teams: nodesOf(z.object({ key: z.string() })) }),
  );
  return keys.map((key) =>
    teams.some((team) => team.key === key)
      ? { subject: key, status: "ok", detail: "The account sees this team." }
      : unseenProject(key),
  );
}

const member = z.object({
  user: z.object({ email: z.string(), active: z.boolean(), guest: z.boolean(), app: z.boolean() }),
});

/** Whoever sees a ticket in Linear may edit it, so the line is drawn at the workspace's own people. */
async function maySteer(api: LinearApi, { steerers }: TrackerSettings, { id }: Account): Promise<boolean> {
  if (id === NOBODY.id) return false;
  try {
    const { email, active, guest, app } = (await api.ask(DOCUMENTS.user, { id }, member)).user;
    return (
      active && (steerers.length > 0 ? steerers.some((each) => each === id || isSameName(each, email)) : !guest && !app)
    );
  } catch (error) {
    // Someone who writes by email or from Slack is no user.
    if (error instanceof RemoteError && error.failure === "not_found") return false;
    throw error;
  }
}

const states = z.object({ issue: entity.extend({ state: entity, team: z.object({ states: nodesOf(entity) }) }) });

async function moveTo(api: LinearApi, id: string, name: string): Promise<void> {
  const { issue } = await api.ask(DOCUMENTS.states, { id, name }, states);
  const stateId = issue.team.states[0]?.id;
  if (stateId && stateId !== issue.state.id) await api.ask(DOCUMENTS.move, { id: issue.id, stateId }, succeeded);
}
