import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { PullwrightError } from "../../domain/errors.js";
import { oneLine, tail } from "../../domain/text.js";
import type { Variables } from "../providers/variables.js";

/** The server ends when descriptor 3 closes without a word, which it does even if this process is killed. */
const TIED_TO_PARENT = '(read -r word <&3 || kill -KILL $$) >/dev/null 2>&1 & exec "$@" 3<&-';
/** Its own tuning and that of its back ends. It sees no other variable, and so no credential. */
const PASSED_ON = /^(?:PATH|HOME|TMPDIR|(?:DY)?LD_LIBRARY_PATH|(?:LLAMA_ARG|GGML|CUDA|HIP|HSA|VK|OMP|MKL)_\w+)$/;
const OUT_OF_MEMORY = /out of memory|(?:failed|unable) to allocate|cannot allocate|bad_alloc/i;
const POLL_MS = 100;
const ANSWER_MS = 2000;

export interface Launch {
  readonly program: string;
  readonly path: string;
  readonly contextTokens: number;
  readonly variables: Variables;
}

export interface LlamaProcess {
  readonly url: string;
  readonly key: string;
  readonly isRunning: boolean;
  stop(): Promise<void>;
}

/** Starts `llama-server` on loopback behind a key of its own, and waits until it has loaded the model. */
export async function startLlama(launch: Launch, signal: AbortSignal): Promise<LlamaProcess> {
  const port = await freePort();
  const key = randomBytes(24).toString("hex");
  const address = ["--host", "127.0.0.1", "--port", `${port}`];
  const model = ["--model", launch.path, "--ctx-size", `${launch.contextTokens}`, "--parallel", "1", "--jinja"];
  const env = Object.fromEntries(Object.entries(launch.variables).filter(([name]) => PASSED_ON.test(name)));
  const child = spawn("/bin/sh", ["-c", TIED_TO_PARENT, "sh", launch.program, ...address, ...model], {
    // Its default cache of earlier prompts would take up to 8 GB more.
    env: { LLAMA_ARG_CACHE_RAM: "0", ...env, LLAMA_API_KEY: key },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    detached: true,
  });
  let log = "";
  child.stderr?.on("data", (chunk) => {
    log = tail(log + chunk, 8000);
  });
  const tie = (child.stdio[3] as Writable).on("error", () => {});
  child.once("exit", () => tie.end("ended\n"));
  const closed = once(child, "close");
  const server: LlamaProcess = {
    url: `http://127.0.0.1:${port}`,
    key,
    get isRunning() {
      return child.exitCode === null && child.signalCode === null;
    },
    async stop() {
      child.kill("SIGKILL");
      await closed;
    },
  };
  while (server.isRunning && !signal.aborted) {
    if (await isHealthy(server.url)) return server;
    await sleep(POLL_MS);
  }
  await server.stop();
  signal.throwIfAborted();
  throw whyItEnded(log, child.signalCode);
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function isHealthy(url: string): Promise<boolean> {
  const response = await fetch(`${url}/health`, { signal: AbortSignal.timeout(ANSWER_MS) }).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok === true;
}

function whyItEnded(log: string, killedBy: string | null): PullwrightError {
  if (killedBy === "SIGKILL" || OUT_OF_MEMORY.test(log)) {
    const cure = "Close other programs, choose a smaller model, or lower its contextTokens under models.overrides.";
    return new PullwrightError("config", "llama.cpp ran out of memory while loading the model.", cure);
  }
  const lines = log.trim().split("\n");
  const telling = lines.find((line) => /error/i.test(line)) ?? lines.at(-1) ?? "";
  const words = oneLine(telling.replace(/^[\d.]+ [A-Z] /, ""), 200) || killedBy;
  const cure = "The file may be damaged, or newer than this llama.cpp.";
  return new PullwrightError("config", `llama.cpp could not load the model: ${words || "it gave no reason"}.`, cure);
}
