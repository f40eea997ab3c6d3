import { explain, isErrorOfKind } from "../domain/errors.js";
import { RemoteError } from "../domain/remote-error.js";
import type { Job, QueuedRun } from "../ports/agenda.js";
import type { Settlement } from "../ports/fleet.js";
import type { Store } from "../ports/store.js";
import type { Advance, Workflow } from "../ports/workflow.js";
import { backOff } from "./back-off.js";
import { type DriveParts, drive } from "./drive.js";
import type { RunObserver } from "./held-run.js";
import { forgeOutage, PROVIDER, rateLimitOn } from "./outages.js";
import type { QueueParts } from "./queue.js";
import { isWork } from "./scheduler-choice.js";
import { currentStop, outageBehind, outagesInARow } from "./stops.js";

const MOST_FAILURES = 4;

interface HowLong extends Pick<DriveParts, "mayGoOn"> {
  /** Aborts when the process stops, or has lost the turn. */
  readonly signal: AbortSignal;
}

/** What a process needs to drive served runs. */
export interface DrivingParts extends QueueParts {
  readonly observer: RunObserver;
  drive(runId: string, how: HowLong & Pick<DriveParts, "observer">): Promise<Advance>;
  redact(text: string): string;
  log(text: string): void;
}

interface TurnParts extends DrivingParts, HowLong {
  readonly retryMs: number;
}

type Next = Settlement["next"];

export const jobOf = ({ agenda }: Store, { id, forge }: Pick<QueuedRun, "id" | "forge">): Promise<Job | undefined> =>
  agenda.get({ kind: "run", lane: forge, key: id });

/**
 * Drives a run once, and says whether its job is to be put off or removed. Until that is done the job stays due, so a
 * crash loses nothing. Undefined if there is no job, or the turn was aborted.
 */
export async function takeTurn(driving: DrivingParts, run: QueuedRun, how: HowLong): Promise<Settlement | undefined> {
  const parts = { ...driving, ...how, retryMs: driving.settings.retrySeconds * 1000 };
  const { store, outages } = parts;
  const limitedUntil = await limitOnLook(parts, run);
  const before = await outageOf(parts, run);
  const retries = !limitedUntil && before !== undefined && before.retryAt <= Date.now();
  // A signal that is already there will make it go on, and a second would outlive this stop.
  if (retries && (await store.inbox.pending(run.id)).length === 0)
    await store.inbox.post(run.id, { id: `outage:${before.seq}`, signal: { type: "retry", by: "pullwright" } });
  // Read last of all: the drive answers every wake up to here, and a later one keeps the job due.
  const job = await jobOf(store, run);
  if (!job) return undefined;
  if (limitedUntil) return { job, next: { at: limitedUntil, failures: job.failures } };
  const observer: RunObserver = {
    onEntry(runId, entry, kind) {
      // If this fails, the next reply does it.
      if (entry.type === "model_replied") outages.recover(PROVIDER).catch(() => undefined);
      parts.observer.onEntry(runId, entry, kind);
    },
    onAnnouncement: (runId, text) => parts.observer.onAnnouncement(runId, text),
  };
  try {
    const advance = await parts.drive(run.id, { ...how, observer });
    return { job, next: await afterDrive(parts, run, job, advance, retries ? undefined : before?.seq) };
  } catch (error) {
    return how.signal.aborted ? undefined : { job, next: await afterFailure(parts, run, job, error) };
  }
}

/** A look waits out its forge's rate limit, unless a person has asked for it. */
async function limitOnLook({ store, outages }: TurnParts, run: QueuedRun): Promise<number | undefined> {
  const name = rateLimitOn(run.forge);
  if (!run.forge || isWork(run) || !outages.holds(name)) return undefined;
  return (await store.inbox.pending(run.id)).length === 0 ? outages.get(name)?.until : undefined;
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
    await parts.outages.recover(forgeOutage(run.forge));
    return until === undefined ? undefined : { at: until, failures: 0 };
  }
  const pausedUntil = outage.seq === knownSeq ? 0 : (await parts.outages.report(outage.name, outage.reason)).until;
  return { at: Math.min(Math.max(outage.retryAt, pausedUntil), until ?? Number.POSITIVE_INFINITY), failures: 0 };
}

async function afterFailure(parts: TurnParts, run: QueuedRun, job: Job, error: unknown): Promise<Next> {
  const reason = parts.redact(explain(error));
  parts.log(`Run ${run.id} failed: ${reason}`);
  if (error instanceof RemoteError && error.isPassing) {
    const { until } = await parts.outages.report(forgeOutage(run.forge), reason, error.retryAt);
    return { at: until, failures: job.failures };
  }
  if (isErrorOfKind(error, "store_unavailable")) return { at: Date.now() + parts.retryMs, failures: job.failures };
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
