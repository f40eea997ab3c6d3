import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

export const CLIENT = { id: "pullwright", secret: "a-client-secret-only-for-tests" };
const SECONDS = 600;

/** A certified OpenID provider on loopback. It demands PKCE, and its form takes any of the `people`'s logins. */
export async function startOidcProvider(redirectUri: string, people: Readonly<Record<string, object>>) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(issuer, {
    clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris: [redirectUri] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["a-cookie-key-only-for-tests"] },
    pkce: { required: () => true },
    claims: { profile: ["name", "preferred_username", "groups"], email: ["email"] },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: SECONDS, Grant: SECONDS, IdToken: SECONDS, Interaction: SECONDS, Session: SECONDS },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: `id-${accountId}`, ...people[accountId] }) }),
  });
  const answer = provider.callback();

  server.on("request", async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return void answer(request, response);
    if (request.method === "GET") {
      const form = '<link rel="icon" href="data:,"><form method="post"><input name="login"></form>';
      return void response.setHeader("content-type", "text/html").end(form);
    }
    const accountId = new URLSearchParams(await text(request)).get("login") ?? "";
    const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope("openid profile email");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });
  return { issuer, close: () => server.close().closeAllConnections() };
}
