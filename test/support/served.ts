import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { type Launch, launch } from "./command-line.js";

/** The built `pullwright serve`, once it listens. By default it takes a free port on loopback. */
export const startServe = (options: Launch, port = 0, flags: string[] = []) =>
  startListening(["serve", ...flags], options, port);

export const startUi = (options: Launch) => startListening(["ui"], options, 0);

async function startListening(command: string[], options: Launch, port: number) {
  const { child, output, ended } = launch([...command, "--port", String(port), "--json"], options);
  while (!output.stdout.endsWith("}\n") || !output.stdout.includes("\n}") || output.stdout.includes('"error"')) {
    const ending = await Promise.race([ended, once(child.stdout, "data")]);
    if (!Array.isArray(ending)) throw new Error(`${command} ended with ${ending.code}: ${ending.stderr}`);
  }
  const { url, webhooks } = JSON.parse(output.stdout) as { url: string; webhooks: Record<string, string> };
  return {
    url,
    webhooks,
    output,
    pid: child.pid,
    stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}

export type Served = Awaited<ReturnType<typeof startServe>>;

/** What Gitea sends when a person edits an issue. */
export function giteaDelivery(secret: string, repository: string, number: number, text = "") {
  const body = JSON.stringify({
    action: "edited",
    issue: { number, title: "A bug", body: text },
    repository: { full_name: repository },
    sender: { id: 9999, login: "someone" },
  });
  const headers = {
    "content-type": "application/json",
    "x-gitea-event": "issues",
    "x-gitea-delivery": randomUUID(),
    "x-gitea-signature": createHmac("sha256", secret).update(body).digest("hex"),
  };
  return { method: "POST", headers, body };
}
