import * as openid from "openid-client";
import { fetch, type RequestInit } from "undici";
import type { OidcSettings } from "../../config/oidc-settings.js";
import { explain, PullwrightError } from "../../domain/errors.js";
import { lazy } from "../../domain/lazy.js";
import type { Host } from "../../ports/host.js";
import type { IdentityProvider } from "../../ports/identity.js";
import { dispatcherFor } from "./dispatcher.js";

/** OpenID Connect's code flow with PKCE. The provider is first asked at the first sign-in, so it may be down at start. */
export function composeIdentity(settings: OidcSettings, variables: Host["variables"]): IdentityProvider {
  const { clientId, clientSecretVariable, groupsClaim } = settings;
  const secret = clientSecretVariable && variables[clientSecretVariable]?.trim();
  if (clientSecretVariable && !secret) {
    const cure = "Set it, or leave server.oidc.clientSecretVariable out for a public client.";
    throw new PullwrightError("config", `The OIDC client's secret, ${clientSecretVariable}, is not set.`, cure);
  }
  const issuer = new URL(settings.issuer);
  const dispatcher = dispatcherFor(issuer, variables, {});
  const configuration = lazy(() =>
    openid.discovery(issuer, clientId, undefined, secret ? bySecret(secret) : openid.None(), {
      // The settings allow plain HTTP only on this machine.
      execute: [
        openid.enableNonRepudiationChecks,
        ...(issuer.protocol === "http:" ? [openid.allowInsecureRequests] : []),
      ],
      [openid.customFetch]: (url, options) =>
        fetch(url, { ...(options as RequestInit), dispatcher }) as Promise<unknown> as Promise<Response>,
    }),
  );

  return {
    begin: (redirectUri) =>
      explained(async () => {
        const secrets = {
          state: openid.randomState(),
          nonce: openid.randomNonce(),
          verifier: openid.randomPKCECodeVerifier(),
        };
        const url = openid.buildAuthorizationUrl(await configuration(), {
          redirect_uri: redirectUri,
          scope: [...new Set(["openid", ...settings.scopes])].join(" "),
          state: secrets.state,
          nonce: secrets.nonce,
          code_challenge: await openid.calculatePKCECodeChallenge(secrets.verifier),
          code_challenge_method: "S256",
        });
        return { url: url.href, secrets };
      }),

    finish: (callback, { state, nonce, verifier }) =>
      explained(async () => {
        const config = await configuration();
        const checks = {
          expectedState: state,
          expectedNonce: nonce,
          pkceCodeVerifier: verifier,
          idTokenExpected: true,
        };
        const tokens = await openid.authorizationCodeGrant(config, callback, checks);
        const claims = tokens.claims();
        if (!claims) throw new Error("It gave no ID token.");
        // Providers differ in which of the two holds a person's name and groups.
        const isWhole = groupsClaim in claims && "name" in claims;
        if (isWhole || !config.serverMetadata().userinfo_endpoint) return claims;
        return { ...(await openid.fetchUserInfo(config, tokens.access_token, claims.sub)), ...claims };
      }),
  };
}

/** Basic is the standard's default, but some providers offer only the other. */
function bySecret(secret: string): openid.ClientAuth {
  return (server, ...request) => {
    const takesBasic = server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
    return (takesBasic ? openid.ClientSecretBasic : openid.ClientSecretPost)(secret)(server, ...request);
  };
}

async function explained<Result>(step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    const code = error instanceof Error && "error" in error ? ` (${String(error.error)})` : "";
    const cause = error instanceof Error && error.cause instanceof Error ? `: ${error.cause.message}` : "";
    const message = `Sign-in failed at the provider: ${explain(error)}${code}${cause}`;
    throw new PullwrightError("remote", message, "Check server.oidc against the client's registration.");
  }
}
