import type { Connection, TrackerSettings } from "../../config/connection-settings.js";
import { webhookSecretOf } from "../../http/connection.js";
import type { Tracker } from "../../ports/tracker.js";
import type { WebhookSource } from "../../ports/webhook.js";
import { linkLine, projectKeys, statusFor, ticketIdOf } from "../projects.js";
import { discussionOf } from "./comments.js";
import { diagnoseProjects } from "./diagnose.js";
import { narrowingClause, waitingJql } from "./jql.js";
import { search } from "./search.js";
import { openSite, type Site } from "./site.js";
import { maySteer } from "./steering.js";
import { readTicket } from "./ticket.js";
import { moveTo } from "./transitions.js";
import { readDelivery } from "./webhook.js";

/** Jira Cloud or Data Center, by the settings' `kind`. */
export function createJiraTracker(connection: Connection<TrackerSettings>): Tracker & WebhookSource {
  const { name, settings } = connection;
  const site = openSite(connection);
  const waiting = [waitingJql(settings), narrowingClause(settings.query)].filter(Boolean).join(" AND ");
  return {
    name,
    self: site.self,
    locate: (urlOrKey) => ticketIdOf(settings, URL.canParse(urlOrKey) ? keyInUrl(site, new URL(urlOrKey)) : urlOrKey),
    read: (id) => readTicket(site, id),
    waiting: async () => (projectKeys(settings).length > 0 ? search(site, waiting) : []),
    discussion: (id) => discussionOf(site, id),
    maySteer: (id, account) => maySteer(site, id, account),
    async move(id, progress) {
      const status = statusFor(settings, progress);
      if (status) await moveTo(site, id, status);
    },
    diagnoseProjects: () => diagnoseProjects(site),
    linkLine,
    readDelivery: (delivery) => readDelivery(site, webhookSecretOf(connection), delivery),
  };
}

/** From a ticket's own page, or from a board or a list on which it is open. */
function keyInUrl(site: Site, url: URL): string | undefined {
  if (url.origin !== new URL(site.url).origin) return undefined;
  return url.searchParams.get("selectedIssue") ?? /\/(?:browse|issues)\/([^/]+)\/?$/.exec(url.pathname)?.[1];
}
