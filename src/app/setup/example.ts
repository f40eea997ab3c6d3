import { cp, mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Host } from "../../ports/host.js";
import { commitFolder } from "../repositories/commit-folder.js";

const exampleFile = (path: string): string =>
  fileURLToPath(new URL(`../../../examples/invoice/${path}`, import.meta.url));

export const EXAMPLE_TICKET = exampleFile("ticket.md");
export const EXAMPLE_RECORDING = exampleFile("invoice.json");
export const REPLAY_MODEL = "replay/invoice";

/** Makes a new git repository of the bundled example, below the state folder. */
export async function createExampleRepository(home: string, host: Host): Promise<string> {
  await mkdir(join(home, "examples"), { recursive: true });
  const folder = await mkdtemp(join(home, "examples", "invoice-"));
  await cp(exampleFile("repository"), folder, { recursive: true });
  await commitFolder(host, folder, "Add invoice helpers");
  return folder;
}
