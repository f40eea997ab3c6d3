import { randomBytes } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import { type Caller, comesFrom } from "../../app/requests/access.js";
import { Refusal } from "../../app/requests/refusal.js";
import type { OidcSettings } from "../../config/oidc-settings.js";
import { sha256 } from "../../domain/digest.js";
import type { SignInProblem } from "../../domain/visitor.js";
import type { SessionStore } from "../../ports/dashboard-store.js";
import type { IdentityProvider } from "../../ports/identity.js";
import { API_ROOT, type Exchange } from "../exchange.js";
import { createCookie } from "./cookies.js";
import { callerOf, personOf } from "./person.js";

export const CALLBACK_PATH = "/auth/callback";
const SIGN_IN_SECONDS = 600;

/** A page of the dashboard. Anything else could send a person who has just signed in to another site. */
export const pagePath = z
  .string()
  .max(1000)
  .regex(/^\/(?![/\\])[!-~]*$/, "Give a path on this server");
const pendingSignIn = z.object({ state: z.string(), nonce: z.string(), verifier: z.string(), to: pagePath });

/** A sign-in under way is in the browser's cookie and a session is in the store, so any replica can take each step. */
export interface SignIn {
  /** Undefined without a live session. */
  callerFor(headers: IncomingHttpHeaders): Promise<Caller | undefined>;
  /** These two give the address to which the browser goes next. */
  begin(exchange: Exchange, to: string): Promise<string>;
  finish(exchange: Exchange): Promise<string>;
  end(exchange: Exchange): Promise<void>;
}

interface Parts {
  readonly settings: OidcSettings;
  readonly provider: IdentityProvider;
  readonly sessions: SessionStore;
  log(line: string): void;
}

export const problemPage = (problem: SignInProblem): string => `/?signIn=${problem}`;

export function createSignIn({ settings, provider, sessions, log }: Parts): SignIn {
  const site = new URL(settings.url);
  const callback = new URL(API_ROOT + CALLBACK_PATH, site);
  const [session, pending] = [createCookie("session", site), createCookie("sign-in", site)];

  /** A browser sends the cookie whichever page asks, if that page is on a sibling host or port. */
  function digestIn(headers: IncomingHttpHeaders): string | undefined {
    const secret = session.read(headers);
    if (!secret || comesFrom(site.origin, headers)) return secret && sha256(secret);
    throw new Refusal("forbidden", "A session holds only for the dashboard's own pages.", `Open ${site.origin}.`);
  }

  return {
    async callerFor(headers) {
      const digest = digestIn(headers);
      const person = digest ? await sessions.get(digest) : undefined;
      return person && callerOf(person, settings);
    },

    async begin(exchange, to) {
      const { url, secrets } = await provider.begin(callback.href);
      pending.write(exchange, JSON.stringify({ ...secrets, to }), SIGN_IN_SECONDS);
      return url;
    },

    async finish(exchange) {
      const begun = readPending(pending.read(exchange.env.incoming.headers));
      if (!begun || begun.state !== exchange.req.query("state")) return problemPage("expired");
      pending.clear(exchange);
      // Behind a proxy, the request's own address is not the one that the provider was given.
      const claims = await provider.finish(new URL(new URL(exchange.req.url).search, callback), begun);
      const person = personOf(claims, settings);
      if (!callerOf(person, settings)) {
        log(`${person.name} is in none of server.oidc.groups. ${settings.groupsClaim}: ${person.groups.join(", ")}`);
        return problemPage("no_group");
      }
      const secret = randomBytes(32).toString("base64url");
      const seconds = settings.sessionHours * 3600;
      await sessions.open(sha256(secret), person, Date.now() + seconds * 1000);
      session.write(exchange, secret, seconds);
      log(`${person.name} signed in`);
      return begun.to;
    },

    async end(exchange) {
      const digest = digestIn(exchange.env.incoming.headers);
      if (digest) await sessions.close(digest);
      session.clear(exchange);
    },
  };
}

function readPending(cookie = ""): z.output<typeof pendingSignIn> | undefined {
  try {
    return pendingSignIn.parse(JSON.parse(cookie));
  } catch {
    return undefined;
  }
}
