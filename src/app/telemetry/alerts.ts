import type { Alert } from "../../config/telemetry-settings.js";
import { keyOf } from "../../domain/digest.js";
import { DAY_MS } from "../../domain/durations.js";
import { inert } from "../../domain/inert.js";
import { entriesOf } from "../../domain/journal.js";
import type { RunFacts } from "../../domain/run-facts.js";
import { clipMiddle, oneLine } from "../../domain/text.js";
import type { Notifier } from "../../ports/notifier.js";
import { deliver } from "../service/notifications.js";
import type { Services } from "../services.js";
import { forEachNewRest, type Rest } from "./rests.js";

const LOOK_BACK = 60;
/** With fewer runs than this, nothing is usual yet. */
const ENOUGH = 10;
const COST = { factor: 3, leastUsd: 0.5 };
const SPIKE = { runs: 10, rise: 0.4 };

interface Warning {
  /** Equal for warnings that are one piece of news. */
  readonly news: readonly unknown[];
  readonly reason: string;
}

/** `others` are the repository's newest runs of the same kind that are at rest, newest first. */
type Rule = (rest: Rest, others: readonly RunFacts[]) => Warning | undefined;

const RULES: Readonly<Record<Alert, Rule>> = {
  cost_anomaly({ run }, others) {
    const costs = others.flatMap(({ costUsd }) => (costUsd > 0 ? costUsd : [])).sort((a, b) => a - b);
    const median = costs[Math.floor(costs.length / 2)] ?? 0;
    if (costs.length < ENOUGH || run.costUsd < Math.max(COST.leastUsd, COST.factor * median)) return undefined;
    const reason = `This run has cost $${run.costUsd.toFixed(2)}. The median of the last ${costs.length} is $${median.toFixed(2)}.`;
    return { news: [run.id], reason };
  },

  hand_back_spike({ run, entries }, others) {
    const last = entries.at(-1);
    if (last?.type !== "run_ended" || last.finalStatus !== "needs_human") return undefined;
    const handedBack = [true, ...others.map((facts) => facts.handedBack !== undefined)];
    const [recent, before] = [handedBack.slice(0, SPIKE.runs), handedBack.slice(SPIKE.runs)];
    const count = (runs: readonly boolean[]): number => runs.filter(Boolean).length;
    if (before.length < ENOUGH || count(recent) / SPIKE.runs < count(before) / before.length + SPIKE.rise)
      return undefined;
    const reason = `${count(recent)} of the last ${SPIKE.runs} runs were handed back, against ${count(before)} of the ${before.length} before them.`;
    return { news: [run.request.repo, Math.floor(last.at / DAY_MS)], reason };
  },

  egress_refused({ run, entries }) {
    const refusals = entriesOf(entries, "egress_refused").map(({ text }) => text);
    return refusals.length > 0 ? { news: [run.id, refusals], reason: refusals.join("\n") } : undefined;
  },
};

export async function sendAlerts(
  services: Services,
  notifiers: readonly Notifier[],
  alerts: readonly Alert[],
): Promise<void> {
  const { store, redactor } = services;
  if (notifiers.length === 0 || alerts.length === 0) return;
  await forEachNewRest(store, "alerts", async (rest) => {
    const { run } = rest;
    const { repo, forge, tracked, dryRun } = run.request;
    if (dryRun) return;
    const listed = await store.facts.list({ kind: run.kind, repos: [repo], limit: LOOK_BACK });
    const others = listed.flatMap(({ id, facts }) => (id !== run.id && facts.finalStatus ? facts : []));
    for (const event of alerts) {
      const warning = RULES[event](rest, others);
      if (!warning) continue;
      const id = keyOf(event, warning.news);
      await deliver(store, notifiers, run, id, {
        id,
        event,
        runId: run.id,
        repository: redactor.text(forge?.path ?? repo),
        title: inert(oneLine(run.ticket.title, 200)),
        reason: inert(clipMiddle(warning.reason, 1500)),
        questions: [],
        ticketUrl: tracked?.url,
      });
    }
  });
}
