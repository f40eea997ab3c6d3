import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";

export const API_ROOT = "/api/v1";

export interface NodeEnv {
  readonly Bindings: HttpBindings;
}
export type Exchange = Context<NodeEnv>;
