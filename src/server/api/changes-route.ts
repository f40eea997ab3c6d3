import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Caller } from "../../app/requests/access.js";
import { WAITING_PHASES } from "../../domain/phase.js";
import type { ServerParts } from "../parts.js";
import { may } from "../rights.js";
import type { DefineRoute, Route } from "./route.js";
import { type EventStream, type OpenStream, POLL_MS } from "./streams.js";

const event = z.object({
  event: z.literal("changed"),
  data: z.object({ waiting: z.int().describe("Tickets that wait for a person.") }),
});

export function changesRoute(parts: ServerParts, route: DefineRoute, openStream: OpenStream): Route {
  return route(
    {
      name: "followChanges",
      method: "GET",
      path: "/changes",
      summary: "Hear at once, and then whenever a run changes, as server-sent events",
      role: "viewer",
      returns: event,
      answersWith: "events",
    },
    async (call) => openStream(call, (stream) => follow(parts, call.caller, stream)),
  );
}

async function follow({ services, recent, stopping }: ServerParts, caller: Caller, stream: EventStream): Promise<void> {
  const visible = new Map<string, boolean>();
  let told: number | undefined;
  while (await stream.goesOn()) {
    await recent.refresh();
    let version = 0;
    for (const [repo, own] of recent.versions) {
      if (!visible.has(repo)) visible.set(repo, may(caller, "viewer", repo));
      if (visible.get(repo)) version += own;
    }
    if (version !== told) {
      const repos = caller.grants && [...visible.keys()].filter((repo) => visible.get(repo));
      const waiting = await services.store.facts.count({ kind: "fix", phases: WAITING_PHASES, repos });
      await stream.send("changed", { waiting });
      told = version;
    }
    await sleep(POLL_MS, undefined, { signal: stopping }).catch(() => undefined);
  }
}
