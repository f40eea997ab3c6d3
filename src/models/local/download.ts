import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm, stat, statfs } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { explain, PullwrightError } from "../../domain/errors.js";
import { fileSize } from "../../domain/text.js";
import type { Download } from "../../ports/local-models.js";
import type { HubClient, Listing } from "./hub.js";
import { checkMemory } from "./model-file.js";

const MOST_FRUITLESS_TRIES = 3;
const PAUSE_MS = 250;

/** Takes a lock between processes, if it is free. */
export type TryLock = (path: string, draftFolder: string) => (() => void) | undefined;

interface Order extends Download {
  readonly hub: HubClient;
  readonly path: string;
  readonly memory: number;
  readonly tryLock: TryLock;
}

/** `path` appears only once it is whole and matches the hub's checksum. What arrived before a break is kept. */
export async function downloadModel(order: Order): Promise<void> {
  const { hub, path, signal } = order;
  const folder = dirname(path);
  const listing = await persistently(order, () => hub.list(signal));
  checkMemory(basename(path), listing.bytes, order.memory);
  await mkdir(folder, { recursive: true });
  // Named by its content, so that a file which the hub has replaced is not resumed.
  const part = `${path}.${listing.sha256.slice(0, 16)}.part`;
  let release = order.tryLock(`${path}.lock`, folder);
  for (; !release; release = order.tryLock(`${path}.lock`, folder)) {
    order.onProgress(await sizeOf(part), listing.bytes);
    await sleep(PAUSE_MS, undefined, { signal });
  }
  try {
    if (existsSync(path)) return;
    await checkDisk(folder, listing.bytes - (await sizeOf(part)));
    await persistently(order, () => receive(order, listing, part), part);
    await checkSum(order, listing, part);
    await rename(part, path);
  } finally {
    release();
  }
}

const sizeOf = async (path: string): Promise<number> => (await stat(path).catch(() => undefined))?.size ?? 0;

/** Tries again for as long as `part` grows. */
async function persistently<Result>({ hub, signal }: Order, work: () => Promise<Result>, part = ""): Promise<Result> {
  let [fruitless, largest] = [0, 0];
  for (;;) {
    try {
      return await work();
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof PullwrightError) throw error;
      const size = await sizeOf(part);
      fruitless = size > largest ? 0 : fruitless + 1;
      largest = Math.max(largest, size);
      if (fruitless === MOST_FRUITLESS_TRIES) {
        const cause = explain((error instanceof Error && error.cause) || error);
        const cure = "Run the command again to go on from where it stopped. HTTPS_PROXY and HF_ENDPOINT are honoured.";
        throw new PullwrightError("remote", `The download from ${hub.host} failed: ${cause}`, cure);
      }
      await sleep(PAUSE_MS * 2 ** fruitless, undefined, { signal });
    }
  }
}

async function receive({ hub, signal, onProgress }: Order, { bytes }: Listing, part: string): Promise<void> {
  const had = await sizeOf(part);
  if (had >= bytes) return;
  const { status, body } = await hub.read(had, signal);
  let done = status === 206 ? had : 0;
  async function* counted() {
    for await (const chunk of body ?? []) {
      yield chunk;
      done += chunk.length;
      onProgress(Math.min(done, bytes), bytes);
      if (done > bytes) return;
    }
  }
  await pipeline(counted, createWriteStream(part, { flags: status === 206 ? "a" : "w" }), { signal });
  if (done < bytes) throw new Error("It ended early.");
}

async function checkDisk(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  if (bytes <= bavail * bsize) return;
  const cause = `The model needs ${fileSize(bytes)} more in ${folder}, and ${fileSize(bavail * bsize)} is free.`;
  throw new PullwrightError("config", cause, "Make room, or set PULLWRIGHT_HOME to a folder on another disk.");
}

async function checkSum({ hub, path, signal }: Order, { sha256 }: Listing, part: string): Promise<void> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(part, { highWaterMark: 1 << 20, signal })) hash.update(chunk);
  if (hash.digest("hex") === sha256) return;
  await rm(part);
  const cause = `${basename(path)} does not match the SHA-256 that ${hub.host} gives, and was deleted.`;
  throw new PullwrightError("remote", cause, "Run the command again to download it anew.");
}
