import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIPv4 } from "node:net";
import type { ServerSettings } from "../../config/server-settings.js";
import { PullwrightError } from "../../domain/errors.js";
import type { Host } from "../../ports/host.js";
import { Refusal } from "./refusal.js";

const SHORTEST_TOKEN = 16;
const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];

export type Role = ServerSettings["tokens"][string]["role"];

export interface Caller {
  readonly name: string;
  /** The highest that the caller has anywhere. */
  readonly role: Role;
  /** Where a person's groups give them a role. Absent for a token or the local user, whose role holds everywhere. */
  readonly grants?: readonly { readonly role: Role; readonly repositories: readonly string[] }[];
}

type AccessSettings = Pick<ServerSettings, "host" | "tokens" | "oidc">;

/** It asks nobody who they are, so it answers only its own machine. */
export const isOpenServer = ({ tokens, oidc }: AccessSettings): boolean => !oidc && Object.keys(tokens).length === 0;

/** Says who sent a request, or throws a refusal. */
type Identify = (headers: IncomingHttpHeaders) => Caller;

/** With tokens or OIDC, a request that has no session needs a token. Without, only this machine's own programs get in, as `localUser`. */
export function createAccess(settings: AccessSettings, variables: Host["variables"], localUser: string): Identify {
  const { host, tokens } = settings;
  if (!isOpenServer(settings)) return byToken(readTokens(tokens, variables));
  if (!isLoopback(host)) {
    throw new PullwrightError(
      "config",
      `Without tokens, anyone who can reach ${host} could start and approve runs.`,
      "Add server.tokens or server.oidc to the settings (see docs/api.md), or listen on 127.0.0.1.",
    );
  }
  return (headers) => {
    refuseOtherHosts(headers);
    if (!comesFrom(`http://${headers.host}`, headers)) throw notLocal();
    return { name: localUser, role: "operator" };
  };
}

const notLocal = (): Refusal =>
  new Refusal(
    "forbidden",
    "This server has no tokens, so it answers no other site, host name or proxy.",
    "Call it directly at localhost, or add server.tokens to its settings.",
  );

export const isLoopback = (host: string): boolean =>
  /^(?:localhost|::1|\[::1\])$/i.test(host) || (isIPv4(host) && host.startsWith("127."));

/** A page elsewhere that has pointed its own name at loopback gives itself away by its Host. */
export function refuseOtherHosts(headers: IncomingHttpHeaders): void {
  const isDirect =
    isLoopback((headers.host ?? "").replace(/:\d+$/, "")) && !PROXY_HEADERS.some((name) => name in headers);
  if (!isDirect) throw notLocal();
}

/** No page but one of `own` sent it. Programs send neither header. */
export function comesFrom(
  own: string,
  { origin = own, "sec-fetch-site": site = "none" }: IncomingHttpHeaders,
): boolean {
  return origin === own && (site === "none" || site === "same-origin");
}

interface KnownToken {
  readonly caller: Caller;
  readonly digest: Buffer;
}

const digestOf = (token: string): Buffer => createHash("sha256").update(token).digest();

function readTokens(tokens: ServerSettings["tokens"], variables: Host["variables"]): KnownToken[] {
  const known: KnownToken[] = [];
  for (const [name, { variable, role }] of Object.entries(tokens)) {
    const value = variables[variable]?.trim() ?? "";
    const digest = digestOf(value);
    const twin = known.find((other) => other.digest.equals(digest));
    const problem = twin ? `is the same as that of ${twin.caller.name}` : weaknessOf(value);
    if (problem) {
      const cure = `Set the variable that server.tokens.${name} names to the output of \`openssl rand -hex 32\`.`;
      throw new PullwrightError("config", `The API token of ${name} ${problem}.`, cure);
    }
    known.push({ caller: { name, role }, digest });
  }
  return known;
}

function weaknessOf(token: string): string | undefined {
  if (token === "") return "is not set";
  if (token.length < SHORTEST_TOKEN) return `has fewer than ${SHORTEST_TOKEN} characters`;
  return /^[!-~]+$/.test(token) ? undefined : "holds a space or a character outside ASCII";
}

function byToken(known: readonly KnownToken[]): Identify {
  return ({ authorization = "" }) => {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    const given = digestOf(token ?? "");
    // Every token is compared, so the time taken tells nothing of which one is near.
    const [match] = known.filter(({ digest }) => timingSafeEqual(digest, given));
    if (match) return match.caller;
    throw new Refusal(
      "unauthorized",
      token ? "The server does not know this token." : "The server needs a token.",
      "Send one of its tokens as `Authorization: Bearer TOKEN`. The command line reads it from PULLWRIGHT_TOKEN.",
      { "www-authenticate": "Bearer" },
    );
  };
}
