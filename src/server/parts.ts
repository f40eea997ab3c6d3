import type { IncomingHttpHeaders } from "node:http";
import type { RecentRuns } from "../app/dashboard/recent-runs.js";
import type { Caller } from "../app/requests/access.js";
import type { BodyReader } from "../app/requests/body.js";
import type { Service } from "../app/service/service.js";
import type { Services } from "../app/services.js";
import type { ServerSettings } from "../config/server-settings.js";
import type { RunFeed } from "./run-feed.js";
import type { SignIn } from "./sign-in/sign-in.js";

/** What the server's routes work with. */
export interface ServerParts {
  readonly services: Services;
  readonly service: Service;
  readonly settings: ServerSettings;
  readonly feed: RunFeed;
  readonly recent: RecentRuns;
  readonly signIn?: SignIn;
  /** Set under `ui`, with the repository that it was started in. */
  readonly local?: { readonly repo?: string };
  /** Says who sent a request, or throws a refusal. */
  identify(headers: IncomingHttpHeaders): Promise<Caller>;
  readonly readBody: BodyReader;
  /** Aborted when the server begins to stop. */
  readonly stopping: AbortSignal;
  log(line: string): void;
}
