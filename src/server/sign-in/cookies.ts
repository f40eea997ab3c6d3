import type { IncomingHttpHeaders } from "node:http";
import { parse, serialize } from "hono/utils/cookie";
import type { Exchange } from "../exchange.js";

export interface Cookie {
  read(headers: IncomingHttpHeaders): string | undefined;
  write(exchange: Exchange, value: string, seconds: number): void;
  clear(exchange: Exchange): void;
}

/** No script reads it, and under HTTPS its prefix keeps a sibling host from setting it. */
export function createCookie(purpose: string, site: URL): Cookie {
  const secure = site.protocol === "https:";
  const name = `${secure ? "__Host-" : ""}pullwright-${purpose}`;
  const write: Cookie["write"] = (exchange, value, seconds) => {
    const options = { path: "/", httpOnly: true, secure, sameSite: "Lax", maxAge: Math.ceil(seconds) } as const;
    exchange.header("set-cookie", serialize(name, value, options), { append: true });
  };
  return { read: ({ cookie = "" }) => parse(cookie, name)[name], write, clear: (exchange) => write(exchange, "", 0) };
}
