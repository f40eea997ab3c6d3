import { once } from "node:events";
import { chmodSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { type SandboxLimits, sandboxSettings } from "../../src/config/sandbox-settings.js";
import { createLocalHost } from "../../src/host/local-host.js";
import type { Host } from "../../src/ports/host.js";
import type { Mount, Sandbox, SandboxCommand } from "../../src/ports/sandbox.js";
import { nodeMounts } from "../../src/sandbox/own-node.js";
import { temporaryFolder } from "../support/folders.js";

type Changes = Partial<Omit<SandboxCommand, "limits">> & { limits?: Partial<SandboxLimits> };

/** A host with no proxy, whose package managers are not asked for their CA settings, which is slow. */
export function hostWith(variables: Record<string, string> = {}): Host {
  const host = createLocalHost({ PATH: process.env.PATH, ...variables });
  return { ...host, ask: async (argv) => (argv.includes("config") ? undefined : host.ask(argv)) };
}

export function runScript(sandbox: Sandbox, script: string, { limits, mounts = [], ...rest }: Changes = {}) {
  return sandbox.run({
    argv: ["/bin/sh", "-c", script],
    cwd: "/tmp",
    variables: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` },
    mounts: [...nodeMounts(process.execPath), ...mounts],
    limits: sandboxSettings.parse({ limits: { timeoutSeconds: 60, ...limits } }).limits,
    ...rest,
  });
}

export const writable = (source: string, target = "/work"): Mount => ({ kind: "write", source, target });

/** A PATH on which `name` is a shell script. */
export function pathWith(name: string, script: string): string {
  const folder = temporaryFolder();
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(folder, name), 0o755);
  return `${folder}:${process.env.PATH}`;
}

/** A server on loopback that lasts as long as the test, and keeps the requests it got. */
export async function serve(
  handle: RequestListener = (_, reply) => reply.end("ok"),
  tls?: { key: string; cert: string },
) {
  const requests: IncomingMessage[] = [];
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  server.on("request", (request) => requests.push(request));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, requests, port: (server.address() as AddressInfo).port };
}
