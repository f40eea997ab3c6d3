import { explain, isErrorOfKind } from "../domain/errors.js";
import { RemoteError } from "../domain/remote-error.js";
import type { Job, QueuedRun } from "../ports/agenda.js";
import type { Store } from "../ports/store.js";
import type { Advance, Workflow } from "../ports/workflow.js";
import { backOff } from "./back-off.js";
import { drive } from "./drive.js";
import type { RunObserver } from "./held-run.js";
import type { Outages } from "./outages.js";
import { forgeOutage, PROVIDER } from "./scheduler-limits.js";
import { currentStop, outageBehind, outagesInARow } from "./stops.js";

const MOST_FAILURES = 4;

export interface TurnParts {
  readonly store: Store;
  readonly outages: Outages;
  readonly observer: RunObserver;
  readonly retryMs: number;
  /** Aborts when the service stops. */
  readonly signal: AbortSignal;
  redact(text: string): string;
  log(text: string): void;
}

type Next = { readonly at: number; readonly failures: number } | undefined;

/** Drives a run once, then puts its job off or removes it. Until then the job stays due, so a crash loses nothing. */
export async function takeTurn(parts: TurnParts, run: QueuedRun, driveRun: () => Promise<Advance>): Promise<void> {
  const { agenda, inbox } = parts.store;
  const before = await outageOf(parts, run);
  const retries = before !== undefined && before.retryAt <= Date.now();
  // A signal that is already there will make it go on, and a second would outlive this stop.
  if (retries && (await inbox.pending(run.id)).length === 0)
    await inbox.post(run.id, { id: `outage:${before.seq}`, signal: { type: "retry", by: "pullwright" } });
  // Read last of all: the drive answers every wake up to here, and a later one keeps the job due.
  const job = await agenda.get({ kind: "run", lane: run.forge, key: run.id });
  if (!job) return;
  let next: Next;
  try {
    next = await afterDrive(parts, run, job, await driveRun(), retries ? undefined : before?.seq);
  } catch (error) {
    if (parts.signal.aborted) return;
    next = await afterFailure(parts, run, job, error);
  }
  await agenda.settle(job, next);
}

async function outageOf({ store, outages, retryMs }: TurnParts, { id, forge }: QueuedRun) {
  const run = await store.runs.get(id);
  if (run?.finalStatus !== "blocked") return undefined;
  const entries = await store.journals.read(id);
  const stop = currentStop(run, entries);
  const whose = outageBehind(stop);
  if (!stop || !whose) return undefined;
  const name = whose === "provider" ? PROVIDER : forgeOutage(forge);
  const retryAt = Math.max(stop.at + backOff(retryMs, outagesInARow(entries)), outages.get(name)?.until ?? 0);
  return { name, seq: stop.seq, reason: stop.reason, retryAt };
}

async function afterDrive(
  parts: TurnParts,
  run: QueuedRun,
  job: Job,
  advance: Advance,
  knownSeq?: number,
): Promise<Next> {
  if (advance.kind === "continue") return { at: Date.now(), failures: job.failures };
  const until = advance.kind === "wait" ? advance.until : undefined;
  const outage = await outageOf(parts, run);
  if (!outage) {
    parts.outages.recover(forgeOutage(run.forge));
    return until === undefined ? undefined : { at: until, failures: 0 };
  }
  const pausedUntil = outage.seq === knownSeq ? 0 : parts.outages.report(outage.name, outage.reason).until;
  return { at: Math.min(Math.max(outage.retryAt, pausedUntil), until ?? Number.POSITIVE_INFINITY), failures: 0 };
}

async function afterFailure(parts: TurnParts, run: QueuedRun, job: Job, error: unknown): Promise<Next> {
  const reason = parts.redact(explain(error));
  parts.log(`Run ${run.id} failed: ${reason}`);
  if (error instanceof RemoteError && error.isPassing) {
    return { at: parts.outages.report(forgeOutage(run.forge), reason, error.retryAt).until, failures: job.failures };
  }
  const failures = job.failures + 1;
  const later = { at: Date.now() + backOff(parts.retryMs, failures), failures };
  const isMisconfigured = isErrorOfKind(error, "config", "usage");
  if (isErrorOfKind(error, "lease_lost") || (failures < MOST_FAILURES && !isMisconfigured)) return later;
  await drive(
    { store: parts.store, observer: parts.observer, workflow: parking(parts.store, reason) },
    run.id,
    parts.signal,
  );
  // An open pull request is still looked at, so that its end is recorded once the fault is mended.
  const parked = await parts.store.runs.get(run.id);
  return parked?.status === "following" ? later : undefined;
}

/** Stops a run that cannot be driven, in such a way that a person can make it go on. */
export function parking(store: Store, reason: string): Workflow {
  return (held) => ({
    async advance() {
      const { run } = held;
      if (run.status === "ended" || (run.finalStatus === "blocked" && run.reason === reason)) return { kind: "done" };
      const isPublished = (await store.runs.records(run.id)).pullRequest?.number !== undefined;
      const handBack = { cause: "error", tried: [], questions: [] };
      await held.append([
        { type: isPublished ? "run_following" : "run_ended", finalStatus: "blocked", reason, handBack },
      ]);
      return { kind: "done" };
    },
    async close() {},
  });
}
