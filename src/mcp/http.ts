import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { type Caller, comesFrom, createAccess, isLoopback } from "../app/requests/access.js";
import { createBodyReader } from "../app/requests/body.js";
import { LIMITS } from "../app/requests/limits.js";
import { type Address, drain, listen, urlOf } from "../app/requests/listening.js";
import { createCallerLimit, createRateLimit } from "../app/requests/rate-limit.js";
import { Refusal, refusalFor, tooMany } from "../app/requests/refusal.js";
import type { Services } from "../app/services.js";
import { installationSettings } from "../config/settings-files.js";
import { explain, PullwrightError } from "../domain/errors.js";
import { type McpOrder, openDesk } from "./desk.js";
import { createMcpServer } from "./server.js";

const PATH = "/mcp";
/** JSON-RPC leaves this code to servers. */
const SERVER_ERROR = -32000;

export interface HttpOrder extends McpOrder, Address {
  /** The names by which clients reach it, besides loopback's and `host`. */
  readonly allowedHosts: readonly string[];
}

export async function serveOverHttp(
  services: Services,
  order: HttpOrder,
): Promise<{ url: string; stop(): Promise<void> }> {
  const admit = createAdmission(services, order);
  const desk = await openDesk(services, order, true);
  const server = await listen(order);
  const readBody = createBodyReader();
  // Nothing here ever changes its list of tools, so no stream is kept open to hear of that.
  const handler = createMcpHandler(({ authInfo }) => createMcpServer(desk, authInfo?.extra?.caller as Caller), {
    maxSubscriptions: 0,
  });

  async function answer(request: Request, incoming: IncomingMessage): Promise<Response> {
    const caller = await admit(incoming);
    if (new URL(request.url).pathname !== PATH) throw new Refusal("not_found", `The server answers at ${PATH}.`);
    const parsedBody = request.method === "POST" ? messageIn(await readBody(incoming, LIMITS.requestBytes)) : undefined;
    const { url, method, headers, signal } = request;
    const authInfo = { token: "", clientId: caller.name, scopes: [], extra: { caller } };
    return handler.fetch(new Request(url, { method, headers, signal }), { authInfo, parsedBody });
  }

  function refuse(error: unknown): Response {
    const { kind, message, cure, status, headers } = refusalFor(error);
    if (kind === "internal") desk.log(explain(error));
    const failure = { code: SERVER_ERROR, message: cure ? `${message} ${cure}` : message };
    return Response.json({ jsonrpc: "2.0", id: null, error: failure }, { status, headers });
  }

  server.on(
    "request",
    getRequestListener((request, { incoming }) => answer(request, incoming as IncomingMessage).catch(refuse), {
      overrideGlobalObjects: false,
    }),
  );
  return {
    url: urlOf(server, order.host) + PATH,
    async stop() {
      await Promise.all([desk.close(), drain(server)]);
      await handler.close();
    },
  };
}

/** One message. A batch would be many calls for one request's share of the limits. */
function messageIn(body: Buffer): object {
  try {
    const message: unknown = JSON.parse(body.toString().replace(/^\uFEFF/, ""));
    if (typeof message === "object" && message !== null && !Array.isArray(message)) return message;
  } catch {
    // Refused below, like anything else that is no message.
  }
  throw new Refusal("usage", "The body is not one JSON-RPC message.");
}

function createAdmission(services: Services, order: HttpOrder): (request: IncomingMessage) => Promise<Caller> {
  const { operator, host } = services;
  const { tokens, requestsPerMinute } = installationSettings(operator).server;
  if (Object.keys(tokens).length === 0) {
    const cure = "Add server.tokens to the settings (see docs/mcp.md), or leave out --http to serve over stdio.";
    throw new PullwrightError("config", "Over HTTP the MCP server needs tokens.", cure);
  }
  const identify = createAccess({ host: order.host, tokens }, host.variables, "");
  const bare = (name: string): string => name.toLowerCase().replace(/^\[|\]$/g, "");
  const names = [order.host, ...order.allowedHosts].map(bare);
  const [requests, refusals] = [
    createCallerLimit(services, requestsPerMinute),
    createRateLimit(LIMITS.refusalsPerMinute),
  ];

  function checkWhence(headers: IncomingHttpHeaders): void {
    const name = bare((headers.host ?? "").replace(/:\d+$/, ""));
    if (!isLoopback(name) && !names.includes(name)) {
      throw new Refusal("forbidden", "The server does not answer to this host name.", "Name it with --allow-host.");
    }
    if (!comesFrom(`http://${headers.host}`, headers))
      throw new Refusal("forbidden", "The server answers no web page.");
  }

  return async ({ headers, socket }) => {
    checkWhence(headers);
    let caller: Caller;
    try {
      caller = identify(headers);
    } catch (error) {
      const wait = refusals(socket.remoteAddress ?? "");
      throw wait > 0 ? tooMany("Too many requests from this address were refused.", wait) : error;
    }
    const wait = await requests(caller.name);
    if (wait > 0) throw tooMany(`${caller.name} has made ${requestsPerMinute} requests this minute.`, wait);
    return caller;
  };
}
