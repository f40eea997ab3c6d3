import { join } from "node:path";
import type { FleetSettings } from "../config/fleet-settings.js";
import type { Host } from "../ports/host.js";
import type { Store } from "../ports/store.js";

export async function composeStore(home: string, { postgres }: FleetSettings, { variables }: Host): Promise<Store> {
  const { url, passwordVariable, connections } = postgres;
  if (!url) return (await import("../store/sqlite.js")).openSqliteStore(join(home, "pullwright.db"));
  const password = variables[passwordVariable];
  return (await import("../store/postgres.js")).openPostgresStore({ url, password, connections });
}
