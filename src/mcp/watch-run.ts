import { setTimeout as sleep } from "node:timers/promises";
import { wordsOf } from "../app/dashboard/step-words.js";
import { runRecord } from "../app/runs/run-record.js";
import type { Services } from "../app/services.js";
import { oneLine } from "../domain/text.js";
import type { Visit } from "./desk.js";

const POLL_MS = 250;
const MOST_STEPS = 100;

/** Tells of each step after `after` until the run rests or the time is up, and then how the run stands. */
export async function watchRun(visit: Visit, runId: string, after: number, seconds: number, signal: AbortSignal) {
  const { services } = visit.desk;
  const end = Date.now() + seconds * 1000;
  const steps: string[] = [];
  let seen = after;
  for (;;) {
    // Asked first, so that the entries read next include the one that brought it to rest.
    const rests = await isAtRest(services, runId);
    for (const entry of await services.store.journals.read(runId, seen)) {
      seen = entry.seq;
      const words = wordsOf(entry);
      if (!words) continue;
      const outcome = words.result === "success" ? "" : ` (${words.result})`;
      const step = oneLine(`${words.title}${outcome}${words.detail && `: ${words.detail}`}`, 200);
      steps.push(step);
      visit.onProgress(step);
    }
    if (rests || Date.now() >= end) {
      return { ...(await standingOf(services, runId, rests)), after: seen, steps: steps.slice(-MOST_STEPS) };
    }
    await sleep(POLL_MS, undefined, { signal });
  }
}

async function isAtRest({ store }: Services, runId: string): Promise<boolean> {
  return (await store.inbox.pending(runId)).length === 0 && (await store.runs.get(runId))?.status !== "active";
}

async function standingOf(services: Services, id: string, rests: boolean) {
  const record = await runRecord(services, id);
  const { runId, repo, status, stage, finalStatus, reason, handBack, branch, pullRequest, risks, costUsd } = record;
  const approval = `A person must approve, in the dashboard or with \`pullwright runs approve ${runId}\`. You cannot.`;
  return {
    ...{ runId, repo, status, stage, finalStatus, reason, handBack, branch, pullRequest, risks, costUsd },
    verdict: record.proof?.verdict ?? null,
    next: rests ? (status === "waiting" ? approval : null) : "It is under way. Call watch_run with `after`.",
  };
}
