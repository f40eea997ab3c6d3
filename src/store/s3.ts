import { setTimeout as sleep } from "node:timers/promises";
import { AwsV4Signer } from "aws4fetch";
import type { FleetSettings } from "../config/fleet-settings.js";
import { sha256 } from "../domain/digest.js";
import { explain, isErrorOfKind, PullwrightError } from "../domain/errors.js";
import { oneLine } from "../domain/text.js";
import { createTransport } from "../http/transport.js";
import type { Bucket } from "./bucket.js";

type Variables = Readonly<Record<string, string | undefined>>;

const ATTEMPTS = 4;
const FIRST_WAIT_MS = 200;
/** As much as PostgreSQL would hold in its place. */
const MOST_BYTES = 1024 ** 3;
/** A signature is for one address, so these are reported and not followed. */
const REDIRECTS = [301, 302, 303, 307, 308];

/** S3, or anything that speaks its protocol. It uses the keys that the settings name, and looks for no others. */
export function createS3Bucket(settings: FleetSettings["artifacts"] & { url: string }, variables: Variables): Bucket {
  const base = settings.url.replace(/\/*$/, "/");
  const transport = createTransport(variables);
  const cache = new Map<string, ArrayBuffer>();

  async function once(method: string, name: string, bytes?: Uint8Array) {
    const url = new URL(name, base);
    const headers = { "x-amz-content-sha256": sha256(bytes ?? "") };
    const signing = { method, url: url.href, headers, service: "s3", region: settings.region, cache };
    const signed = await new AwsV4Signer({ ...signing, ...keysOf(settings, variables) }).sign();
    const credentials = Object.fromEntries(signed.headers);
    const request = { url, method, bytes, credentials, accept: REDIRECTS, maxBytes: MOST_BYTES };
    const { status, body } = await transport(request).catch((error: unknown) => {
      if (isErrorOfKind(error, "config")) throw error;
      throw unavailable(`did not answer: ${explain(error instanceof Error ? (error.cause ?? error) : error)}`);
    });
    if (status < 300) return body;
    const field = (tag: string) => new RegExp(`<${tag}>([^<]*)`).exec(body.toString("utf8", 0, 2000))?.[1];
    if (status === 404 && method !== "PUT" && field("Code") === "NoSuchKey") return undefined;
    const said = oneLine([status, field("Code"), field("Message")].filter(Boolean).join(" "), 300);
    if (status >= 500 || status === 429 || status === 408) throw unavailable(`answered ${said}`);
    const cure =
      "Check fleet.artifacts: the bucket must exist in that region, and the key must put, get, list and delete.";
    throw new PullwrightError("config", `The bucket at ${base} answered a ${method} with ${said}`, cure);
  }

  const unavailable = (what: string) =>
    new PullwrightError("store_unavailable", `The bucket at ${base} ${what}`, "Check that it is up. Work is kept.");

  /** A name always stands for the same content, so every request can be repeated. */
  async function send(method: string, name: string, bytes?: Uint8Array) {
    for (let attempt = 1; ; await sleep(FIRST_WAIT_MS * 2 ** (attempt++ - 1))) {
      try {
        return await once(method, name, bytes);
      } catch (error) {
        if (!isErrorOfKind(error, "store_unavailable") || attempt === ATTEMPTS) throw error;
      }
    }
  }

  return {
    overBytes: settings.overKb * 1024,
    put: async (name, content) => void (await send("PUT", name, content)),
    get: (name) => send("GET", name),
    remove: async (name) => void (await send("DELETE", name)),
  };
}

function keysOf({ accessKeyVariable, secretKeyVariable }: FleetSettings["artifacts"], variables: Variables) {
  const read = (name: string): string => {
    const value = variables[name]?.trim();
    if (value) return value;
    const cure = "Set it, or unset fleet.artifacts.url to keep every file in the database.";
    throw new PullwrightError("config", `A bucket is set for large files, but ${name} is empty.`, cure);
  };
  return { accessKeyId: read(accessKeyVariable), secretAccessKey: read(secretKeyVariable) };
}
