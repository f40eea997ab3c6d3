import { generateKeyPairSync, verify } from "node:crypto";
import { expect } from "vitest";
import { answerGraphql } from "./fake-graphql.js";
import { NOT_FOUND, paged, repositoryRoutes } from "./fake-rest.js";
import { type Call, type Reply, route, serve } from "./loopback.js";
import { loadPublishedSchema } from "./published-schema.js";
import { createWorld, USERS, type User } from "./world.js";

export const TOKEN = "made-up-token";
export const APP_KEYS = generateKeyPairSync("rsa", { modulusLength: 2048 });
export const published = loadPublishedSchema();

const BAD_CREDENTIALS: Reply = { status: 401, json: { message: "Bad credentials" } };

function isAppJwt(jwt: string): boolean {
  const [header, claims = "", signature = ""] = jwt.split(".");
  const content = Buffer.from(`${header}.${claims}`);
  if (!verify("sha256", content, APP_KEYS.publicKey, Buffer.from(signature, "base64url"))) return false;
  const { iat, exp, iss } = JSON.parse(Buffer.from(claims, "base64url").toString());
  const now = Date.now() / 1000;
  return iss === 77 && iat < now - 50 && exp > now && exp <= now + 600;
}

/** An Enterprise Server that holds every exchange to GitHub's published schemas. */
export async function startFakeGithub() {
  const world = createWorld();
  const calls: Call[] = [];
  /** Answered, in turn, in place of the next requests. */
  const interruptions: Reply[] = [];
  const tokens = new Map<string, { user: User; repositories?: string[] }>([[TOKEN, { user: USERS.agent }]]);

  const logsUrl = await serve(({ url, headers }) => {
    expect(headers.authorization).toBeUndefined();
    return { text: world.checks.find(({ id }) => `/${id}` === url.pathname)?.log };
  });

  const appRoutes = {
    "GET /app": () => ({ json: { slug: "pullwright" } }),
    "GET /app/installations": (call: Call) => paged(call, [{ id: 8, suspended_at: world.now() }, { id: 9 }]),
    "GET /repos/acme/(.+)/installation": (_: Call, name?: string) =>
      name === "shop" ? { json: { id: 9 } } : NOT_FOUND,
    "POST /app/installations/9/access_tokens": ({ body }: Call) => {
      const token = `installation-${world.id()}`;
      tokens.set(token, { user: USERS.bot, ...(body as object) });
      const expires_at = new Date(Date.now() + world.tokenLifeMs).toISOString();
      return { status: 201, json: { token, expires_at, permissions: world.permissions } };
    },
  };

  function answerRest(call: Call, path: string, bearer: string): Reply {
    if (/^\/app\b|\/installation$/.test(path)) return isAppJwt(bearer) ? route(appRoutes, call, path) : BAD_CREDENTIALS;
    const { user, repositories } = tokens.get(bearer) ?? {};
    if (!user) return BAD_CREDENTIALS;
    if (path === "/user") return user === USERS.bot ? { status: 403, json: {} } : { json: user };
    if (decodeURIComponent(path) === `/users/${USERS.bot.login}`) return { json: USERS.bot };
    const below = /^\/repos\/acme\/shop(\/.*|)$/.exec(path)?.[1];
    if (below === undefined) return NOT_FOUND;
    if (user === USERS.bot) expect(repositories).toEqual(["shop"]);
    return route({ ...repositoryRoutes(world, user, logsUrl), ...world.routes }, call, below);
  }

  world.url = await serve((call) => {
    calls.push(call);
    const interruption = interruptions.shift();
    if (interruption) return interruption;
    const bearer = call.headers.authorization?.replace("Bearer ", "") ?? "";
    if (call.url.pathname === "/api/graphql") return tokens.has(bearer) ? answerGraphql(world, call) : BAD_CREDENTIALS;
    if (!call.url.pathname.startsWith("/api/")) return route(world.web, call, call.url.pathname);
    const path = /^\/api\/v3(\/.*)/.exec(call.url.pathname)?.[1] ?? "";
    published.checkRequest(call, path);
    const reply = answerRest(call, path, bearer);
    published.checkReply(call, path, reply);
    return reply;
  });
  return { world, calls, interruptions, tokens };
}
