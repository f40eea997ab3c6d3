import { z } from "zod";
import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { lazy } from "../../domain/lazy.js";
import { RemoteError } from "../../domain/remote-error.js";
import { time } from "../time.js";
import { createGithubApi, type GithubApi } from "./api.js";
import { appJwt, readAppKey } from "./app-key.js";
import { repositoriesOfInstallation } from "./campaigning.js";
import type { Access, Identity } from "./identity.js";
import { user } from "./shapes.js";

/** Enough for a long fetch or push that starts just before the renewal. */
const RENEW_AHEAD_MS = 15 * 60_000;
const METADATA_ONLY = { permissions: { metadata: "read" } };

const installation = z.object({ id: z.number(), suspended_at: z.string().nullish() });
const grant = z.object({
  token: z.string(),
  expires_at: time,
  permissions: z.record(z.string(), z.string()).default({}),
});
type Grant = z.output<typeof grant>;

/** Acts as a GitHub App, with a token for each repository that opens no other. */
export function appIdentity(connection: Connection<ForgeSettings>, app: NonNullable<ForgeSettings["app"]>): Identity {
  const key = readAppKey(app.privateKeyVariable, connection.variables[app.privateKeyVariable]);
  const asApp = createGithubApi(connection, async (renew) => (renew ? undefined : appJwt(app.id, key)));
  const accesses = new Map<string, Access>();

  return {
    isApp: true,
    self: lazy(async () => {
      const { slug } = (await asApp.rest({ path: "/app" })).as(z.object({ slug: z.string() }));
      const { api } = renewingAccess(connection, () => grantForMetadata(asApp));
      return (await api.rest({ path: `/users/${encodeURIComponent(`${slug}[bot]`)}` })).as(user);
    }),
    async repositories() {
      const paths: string[] = [];
      for (const { id } of await activeInstallations(asApp)) {
        const { api } = renewingAccess(connection, () => issueGrant(asApp, id, METADATA_ONLY));
        paths.push(...(await repositoriesOfInstallation(api)));
      }
      return paths;
    },
    access(owner, name) {
      const path = `${owner}/${name}`.toLowerCase();
      const access = accesses.get(path) ?? renewingAccess(connection, () => grantForRepository(asApp, owner, name));
      accesses.set(path, access);
      return access;
    },
  };
}

/** Requests that find the token old or refused at the same time share one renewal. */
function renewingAccess(connection: Connection<ForgeSettings>, issue: () => Promise<Grant>): Access {
  let held: Grant | undefined;
  let renewal: Promise<Grant> | undefined;

  async function current(refused: boolean): Promise<Grant> {
    if (refused) held = undefined;
    if (held && held.expires_at - Date.now() > RENEW_AHEAD_MS) return held;
    renewal ??= issue().finally(() => {
      renewal = undefined;
    });
    held = await renewal;
    return held;
  }

  return {
    api: createGithubApi(connection, async (renew) => (await current(renew)).token),
    grant: () => current(false),
  };
}

/** The installation is looked up each time, since installing the App anew changes its id. */
async function grantForRepository(asApp: GithubApi, owner: string, name: string): Promise<Grant> {
  const response = await asApp.rest({ path: `/repos/${owner}/${name}/installation`, accept: [404] });
  if (response.status === 404) {
    const message = `The GitHub App is not installed on ${owner}/${name}, or there is no such repository.`;
    throw new RemoteError("not_found", message, "Check the path, and install the App on it.");
  }
  return issueGrant(asApp, response.as(installation).id, { repositories: [name] });
}

/** A JWT cannot read the App's own bot account; any installation's token can. */
async function grantForMetadata(asApp: GithubApi): Promise<Grant> {
  const [active] = await activeInstallations(asApp);
  if (!active) {
    throw new RemoteError("unauthorized", "The GitHub App is installed nowhere.", "Install it on your repositories.");
  }
  return issueGrant(asApp, active.id, METADATA_ONLY);
}

async function activeInstallations(asApp: GithubApi): Promise<z.output<typeof installation>[]> {
  const installations = await asApp.list({ path: "/app/installations" }, z.array(installation));
  return installations.filter(({ suspended_at }) => !suspended_at);
}

async function issueGrant(asApp: GithubApi, id: number, scope: object): Promise<Grant> {
  // A spare token does no harm, so this may be repeated like a read.
  const path = `/app/installations/${id}/access_tokens`;
  return (await asApp.rest({ method: "POST", path, json: scope, reads: true })).as(grant);
}
