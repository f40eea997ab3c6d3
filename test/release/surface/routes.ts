import type { Fields, Surface } from "./field.js";
import { type JsonSchema, schemaFields } from "./json-fields.js";

type Content = Record<string, { schema: JsonSchema; "x-itemSchema"?: JsonSchema }>;

interface Operation {
  operationId: string;
  security: { token?: string[] }[];
  parameters: { name: string; in: string; required: boolean; schema: JsonSchema }[];
  requestBody?: { required: boolean; content: Content };
  responses: Record<string, { content?: Content }>;
}

export interface OpenApi {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, JsonSchema> };
}

const CALLERS = ["anyone", "viewer", "operator"];

export function routeSurface({ paths, components }: OpenApi): Surface {
  const [takes, gives]: [Fields, Fields] = [{}, {}];
  const add = (fields: Fields, name: string, content: Content = {}, isRequired = false) => {
    for (const [type, { schema, "x-itemSchema": item }] of Object.entries(content)) {
      const form = type === "application/json" ? "" : `:${type}`;
      Object.assign(fields, schemaFields(name + form, item ?? schema, isRequired));
    }
  };
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { operationId, security, parameters, requestBody, responses }] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${path}`;
      takes[route] = { values: CALLERS.slice(CALLERS.indexOf(security[0]?.token?.[0] ?? "anyone")) };
      for (const { name, in: place, required, schema } of parameters) {
        Object.assign(takes, schemaFields(`${route} ${place}:${name}`, schema, required));
      }
      add(takes, `${route} body`, requestBody?.content, requestBody?.required);
      gives[`${route} operationId`] = { values: [operationId] };
      for (const [status, { content }] of Object.entries(responses)) {
        gives[`${route} ${status}`] = {};
        add(gives, `${route} ${status}`, content);
      }
    }
  }
  for (const [name, schema] of Object.entries(components.schemas)) Object.assign(gives, schemaFields(name, schema));
  return { takes, gives };
}
