import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { z } from "zod";
import { proxyFor } from "../../config/proxy.js";
import type { Host } from "../../ports/host.js";
import { readMachineFile } from "../machine-files.js";
import { hostsOfUrls, loginsInUrls, withoutLogin } from "../registry-urls.js";
import type { PackageSources } from "../toolchain.js";
import { parseToml, tableAt } from "./cargo-manifest.js";

const INDEX_DEADLINE_MS = 20_000;
const address = z.string().optional();
const entries = z
  .record(z.string(), z.object({ "replace-with": address, registry: address, index: address }))
  .catch({});
type Entries = z.infer<typeof entries>;

/** The machine's mirrors and registries. */
export interface CargoConfig {
  readonly source: Entries;
  readonly registries: Entries;
}

export async function readCargoConfig(host: Host): Promise<CargoConfig> {
  const home = host.variables.CARGO_HOME ?? join(host.homeFolder, ".cargo");
  const config = parseToml(
    (await readMachineFile(join(home, "config"))) ?? (await readMachineFile(join(home, "config.toml"))),
  );
  return { source: entries.parse(tableAt(config, "source")), registries: entries.parse(tableAt(config, "registries")) };
}

/** Without tokens and logins, for the sandbox. */
export function sandboxCargoConfig(config: CargoConfig): string {
  return stringify(
    JSON.parse(
      JSON.stringify(config, (_, value) =>
        typeof value === "string" ? value.replace(/https?:.*/, withoutLogin) : value,
      ),
    ),
  );
}

/** The indexes, and the hosts from which each index says that its crates are downloaded. */
export async function cargoSources(host: Host, cargo: string, config: CargoConfig): Promise<PackageSources> {
  const configured = [...Object.values(config.source), ...Object.values(config.registries)].flatMap(
    (entry) => entry.registry ?? entry.index ?? [],
  );
  const isMirrored = config.source["crates-io"]?.["replace-with"] !== undefined;
  const indexes = [...configured, ...(isMirrored ? [] : await builtInIndex(cargo))];
  const urls = indexes.map((index) => index.replace(/^sparse\+/, ""));
  const downloads = await Promise.all(
    urls.filter((_, index) => indexes[index]?.startsWith("sparse+")).map((url) => downloadAddress(host, url)),
  );
  return { hosts: hostsOfUrls([...urls, ...downloads.flat()]), credentials: loginsInUrls(urls) };
}

/** No stable command prints Cargo's default index, so it is read from the program's own constants. */
async function builtInIndex(cargo: string): Promise<string[]> {
  const program = (await readFile(cargo)).toString("latin1");
  return program.match(/sparse\+https:\/\/[a-z.]{1,60}\//)?.slice(0, 1) ?? [];
}

async function downloadAddress(host: Host, index: string): Promise<string[]> {
  if (!URL.canParse(index)) return [];
  // Loaded late, since only an install needs it and every proof loads this file.
  const { Agent, fetch, ProxyAgent } = await import("undici");
  const proxy = proxyFor(index, host.variables);
  const dispatcher = proxy ? new ProxyAgent(proxy) : new Agent();
  const [login] = loginsInUrls([index]);
  try {
    const response = await fetch(`${withoutLogin(index).replace(/\/$/, "")}/config.json`, {
      dispatcher,
      headers: login ? { authorization: login.authorization } : {},
      signal: AbortSignal.timeout(INDEX_DEADLINE_MS),
    });
    return [z.object({ dl: z.string() }).parse(await response.json()).dl];
  } catch {
    // If the project needs this registry, Cargo says why it cannot be reached.
    return [];
  } finally {
    await dispatcher.close();
  }
}
