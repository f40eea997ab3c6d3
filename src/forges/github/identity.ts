import type { Connection, ForgeSettings } from "../../config/connection-settings.js";
import { lazy } from "../../domain/lazy.js";
import { tokenOf } from "../../http/connection.js";
import type { Account } from "../../ports/discussion.js";
import { createGithubApi, type GithubApi } from "./api.js";
import { repositoriesOfUser } from "./campaigning.js";
import { user } from "./shapes.js";

export interface Access {
  readonly api: GithubApi;
  /** With an App's permissions, by name. */
  grant(): Promise<{ readonly token: string; readonly permissions?: Readonly<Record<string, string>> }>;
}

/** Who the agent is on GitHub: a token's account, or an App. */
export interface Identity {
  readonly isApp: boolean;
  self(): Promise<Account>;
  /** The paths of those that it can push to. */
  repositories(): Promise<string[]>;
  access(owner: string, name: string): Access;
}

export function tokenIdentity(connection: Connection<ForgeSettings>): Identity {
  const token = tokenOf(connection, "GITHUB_TOKEN");
  const api = createGithubApi(connection, async (renew) => (renew ? undefined : token));
  return {
    isApp: false,
    self: lazy(async () => (await api.rest({ path: "/user" })).as(user)),
    repositories: () => repositoriesOfUser(api),
    access: () => ({ api, grant: async () => ({ token }) }),
  };
}
