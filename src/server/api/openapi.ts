import { z } from "zod";
import { API_ROOT } from "../exchange.js";
import type { RouteSpec } from "./route.js";

type JsonSchema = z.core.JSONSchema.JSONSchema;
type Convert = (schema: z.ZodType) => JsonSchema;

const COMPONENTS = "#/components/schemas/";

const failure = z
  .object({ error: z.object({ kind: z.string(), message: z.string(), cure: z.string().nullable() }) })
  .meta({ id: "Failure" });

const ID = {
  name: "id",
  in: "path",
  required: true,
  description: "For a run, the start of its id will do.",
  schema: { type: "string" },
};

const SECURITY = {
  token: { type: "http", scheme: "bearer" },
  session: { type: "apiKey", in: "cookie", name: "__Host-pullwright-session" },
};

export function openApiDocument(routes: readonly RouteSpec[]): object {
  const schemas: Record<string, unknown> = {};
  const convert = convertingInto(schemas);
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = API_ROOT + route.path.replace(":id", "{id}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route, convert) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Pullwright", version: "1", description: "Start, watch and steer runs." },
    paths,
    components: { schemas, securitySchemes: SECURITY },
  };
}

/** Converts schemas, and moves the named ones among them into `components`. */
function convertingInto(components: Record<string, unknown>): Convert {
  return (schema) => {
    // As input, objects stay open, so that a client built today accepts the fields of a later release.
    const text = JSON.stringify(z.toJSONSchema(schema, { io: "input" })).replaceAll('"#/$defs/', `"${COMPONENTS}`);
    const { $schema: _dialect, $defs, ...converted } = JSON.parse(text) as JsonSchema;
    Object.assign(components, $defs);
    return converted;
  };
}

function operationOf(
  { name, path, summary, role, query, body, returns, answersWith }: RouteSpec,
  convert: Convert,
): object {
  const json = (schema: z.ZodType): object => ({ "application/json": { schema: convert(schema) } });
  const { properties = {}, required = [] } = query ? convert(query) : {};
  const queried = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  // OpenAPI 3.1 has no way to describe a stream's items; 3.2 calls it itemSchema.
  const stream = () => ({ "text/event-stream": { schema: { type: "string" }, "x-itemSchema": convert(returns) } });
  const success = {
    json: () => ({ 200: { description: "Success.", content: json(returns) } }),
    events: () => ({ 200: { description: "Success.", content: stream() } }),
    csv: () => ({ 200: { description: "Success.", content: { "text/csv": { schema: convert(returns) } } } }),
    redirect: () => ({ 302: { description: "On to the provider, or to a page of the dashboard." } }),
  };
  return {
    operationId: name,
    summary,
    security: role ? [{ token: [role] }, { session: [role] }] : [],
    parameters: [...(path.includes(":id") ? [ID] : []), ...queried],
    ...(body && { requestBody: { required: !body.safeParse(undefined).success, content: json(body) } }),
    responses: {
      ...success[answersWith ?? "json"](),
      default: { description: "A failure. With 429, Retry-After says when to come back.", content: json(failure) },
    },
  };
}
