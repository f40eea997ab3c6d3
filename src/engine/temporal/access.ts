import { readFile } from "node:fs/promises";
import type { FleetSettings } from "../../config/fleet-settings.js";
import { explain, PullwrightError } from "../../domain/errors.js";
import { decodeText } from "../../domain/text.js";
import type { Host } from "../../ports/host.js";

/** In the form that both the client and the worker take. */
export interface TemporalAccess {
  readonly address: string;
  readonly namespace: string;
  readonly apiKey?: string;
  readonly tls:
    | false
    | { readonly serverRootCACertificate?: Buffer; readonly clientCertPair?: { crt: Buffer; key: Buffer } };
}

export async function readAccess(
  settings: FleetSettings["temporal"],
  variables: Host["variables"],
): Promise<TemporalAccess> {
  const { address = "", namespace, caFile, certFile, keyFile } = settings;
  const apiKey = variables[settings.apiKeyVariable]?.trim() || undefined;
  if (Boolean(certFile) !== Boolean(keyFile)) {
    const cure = "Set both fleet.temporal.certFile and fleet.temporal.keyFile, or neither.";
    throw new PullwrightError("config", "A certificate for Temporal goes with its key.", cure);
  }
  if (!(settings.tls ?? Boolean(apiKey || caFile || certFile))) return { address, namespace, apiKey, tls: false };
  const tls = {
    serverRootCACertificate: caFile ? await readPem("caFile", caFile) : undefined,
    clientCertPair:
      certFile && keyFile
        ? { crt: await readPem("certFile", certFile), key: await readPem("keyFile", keyFile) }
        : undefined,
  };
  return { address, namespace, apiKey, tls };
}

async function readPem(setting: string, path: string): Promise<Buffer> {
  const refusal = (cause: string) =>
    new PullwrightError("config", `fleet.temporal.${setting}: ${cause}`, "Give the path of a file in PEM form.");
  const bytes = await readFile(path).catch((error: unknown) => Promise.reject(refusal(explain(error))));
  const text = decodeText(bytes);
  if (!text.includes("-----BEGIN ")) throw refusal(`${path} holds no certificate or key.`);
  return Buffer.from(text);
}
