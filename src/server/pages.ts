import { readdir, readFile } from "node:fs/promises";
import { extname } from "node:path";
import type { MiddlewareHandler } from "hono";
import { isOpenServer, refuseOtherHosts } from "../app/requests/access.js";
import { Refusal } from "../app/requests/refusal.js";
import { errorCode } from "../domain/errors.js";
import { lazy } from "../domain/lazy.js";
import type { NodeEnv } from "./exchange.js";
import type { ServerParts } from "./parts.js";

/** The same folder from src/ and from dist/. */
const BUILT = new URL("../../dist/web/", import.meta.url);
const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** No inline code, no other host, no frame around it, and no way to turn a string into markup. */
const CONTENT_POLICY = [
  "default-src 'none'",
  ...["script", "style", "font", "img", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

export const SAFETY_HEADERS = {
  "content-security-policy": CONTENT_POLICY,
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
} as const;

/** The dashboard's files, which hold no data. Any path that is not a file's, the API's or a webhook's gets its one page. */
export function servePages({ settings }: ServerParts): MiddlewareHandler<NodeEnv> {
  const built = lazy(readBuilt);
  return async (exchange, next) => {
    const { method, path } = exchange.req;
    if (!["GET", "HEAD"].includes(method) || /^\/(?:api|webhooks)(?:\/|$)/.test(path)) return next();
    if (isOpenServer(settings)) refuseOtherHosts(exchange.env.incoming.headers);
    const asset = /^\/assets\/(.*)/.exec(path)?.[1];
    const name = asset ?? (path.includes(".") ? "" : "index.html");
    const content = (await built()).get(name);
    if (!content) return next();
    // The names of scripts, styles and fonts change with their content.
    const caching = /-[A-Z0-9]{8}\./.test(name) ? "max-age=31536000, immutable" : "no-cache";
    return exchange.body(content, 200, { "content-type": TYPES[extname(name)] ?? "", "cache-control": caching });
  };
}

async function readBuilt(): Promise<Map<string, Uint8Array<ArrayBuffer>>> {
  const names = await readdir(BUILT).catch((error: unknown) => {
    if (errorCode(error) !== "ENOENT") throw error;
    throw new Refusal("config", "The dashboard has not been built.", "Run `npm run build`.");
  });
  return new Map(await Promise.all(names.map(async (name) => [name, await readFile(new URL(name, BUILT))] as const)));
}
