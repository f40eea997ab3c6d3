import { z } from "zod";
import type { Caller } from "../../app/requests/access.js";
import { LIMITS } from "../../app/requests/limits.js";
import { createCallerLimit } from "../../app/requests/rate-limit.js";
import { Refusal, tooMany } from "../../app/requests/refusal.js";
import { validate } from "../../config/document.js";
import { decodeText } from "../../domain/text.js";
import { API_ROOT, type Exchange } from "../exchange.js";
import type { ServerParts } from "../parts.js";

/** All that is known of a route. Requests are validated, and the OpenAPI document is written, from this alone. */
export interface RouteSpec<
  Query extends z.ZodObject = z.ZodObject,
  Body extends z.ZodType = z.ZodType,
  Answer extends z.ZodType = z.ZodType,
> {
  readonly name: string;
  readonly method: "GET" | "POST";
  /** Below the API's root, with `:id` for a run's id. */
  readonly path: string;
  readonly summary: string;
  /** The least that a caller must be. Without one, the route is open to all. */
  readonly role?: Caller["role"];
  readonly query?: Query;
  readonly body?: Body;
  readonly returns: Answer;
  /** Default: JSON. For a stream of events, `returns` describes each. */
  readonly answersWith?: "events" | "csv" | "redirect";
}

export interface Route extends RouteSpec {
  answer(exchange: Exchange): Promise<Response>;
}

export interface Asking {
  readonly exchange: Exchange;
  readonly caller: Caller;
}

interface Call<Query, Body> extends Asking {
  readonly query: Query;
  readonly body: Body;
}

export type DefineRoute = <Query extends z.ZodObject, Body extends z.ZodType, Answer extends z.ZodType>(
  spec: RouteSpec<Query, Body, Answer> & { readonly role: Caller["role"] },
  handle: (call: Call<z.output<Query>, z.output<Body>>) => Promise<z.output<Answer> | Response>,
) => Route;

/** Routes made with this check the caller, the rate, the role and the input, in that order. */
export function guardedRoutes({ services, settings, identify, readBody }: ServerParts): DefineRoute {
  const requests = createCallerLimit(services, settings.requestsPerMinute);

  async function admit(exchange: Exchange, role: Caller["role"]): Promise<Caller> {
    const caller = await identify(exchange.env.incoming.headers);
    const wait = await requests(caller.name);
    if (wait > 0) throw tooMany(`${caller.name} has sent ${settings.requestsPerMinute} requests this minute.`, wait);
    if (role === "viewer" || caller.role === "operator") return caller;
    throw new Refusal("forbidden", `${caller.name} is a viewer, and may only read.`, "Ask for the role operator.");
  }

  return (spec, handle) => ({
    ...spec,
    async answer(exchange) {
      const caller = await admit(exchange, spec.role);
      const query = checked(spec.query, exchange.req.query(), "The query");
      const json = spec.body && parseJson(await readBody(exchange.env.incoming, LIMITS.requestBytes));
      const answer = await handle({ exchange, caller, query, body: checked(spec.body, json, "The body") });
      return answer instanceof Response ? answer : exchange.json(answer as object);
    },
  });
}

const CURE = `${API_ROOT}/openapi.json describes each request.`;

export function checked<Schema extends z.ZodType>(schema: Schema | undefined, value: unknown, name: string) {
  return validate(schema ?? z.unknown(), value, { name, kind: "usage", cure: CURE }) as z.output<Schema>;
}

/** No body is left for the schema to allow or refuse. */
function parseJson(bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  try {
    return JSON.parse(decodeText(bytes));
  } catch {
    throw new Refusal("usage", "The body is not JSON.", CURE);
  }
}
