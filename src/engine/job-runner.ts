import { explain, isErrorOfKind } from "../domain/errors.js";
import { RemoteError } from "../domain/remote-error.js";
import type { Agenda, JobName } from "../ports/agenda.js";
import { backOff } from "./back-off.js";
import type { Duties } from "./duties.js";
import { type Outages, rateLimitOn } from "./outages.js";
import { type Pump, startPump } from "./pump.js";

const AT_ONCE = 4;
/** Reaches past the jobs that other replicas are at. */
const READ_AHEAD = 10 * AT_ONCE;
/** For a job whose subject is gone or refuses it. Any other failure may be mended, and is tried for good. */
const MOST_REFUSALS = 8;

export interface JobRunnerParts extends Omit<JobName, "key"> {
  readonly agenda: Agenda;
  readonly duties: Duties;
  readonly outages: Outages;
  readonly tickMs: number;
  readonly retryMs: number;
  /** Must be safe to repeat. May give a time at which to be called again. */
  handle(key: string): Promise<{ readonly againAt: number } | undefined>;
  onDone(): void;
  log(text: string): void;
}

/** Works through the agenda's jobs of one kind in one lane. A job leaves the agenda only after it has succeeded. */
export function startJobRunner(parts: JobRunnerParts): Pump {
  const { agenda, kind, lane, duties, outages, log } = parts;
  // Kinds with no lane talk to different services, so one's rate limit must not hold the others.
  const connection = lane || `${kind} jobs`;
  const limit = rateLimitOn(connection);
  const running = new Map<string, Promise<void>>();
  const complain = (error: unknown): void => log(`The ${kind} jobs could not be read or stored: ${explain(error)}`);

  async function turn(): Promise<void> {
    if (outages.holds(limit) || running.size >= AT_ONCE) return;
    const busy = new Set(running.keys());
    for (const { key } of await agenda.due(kind, lane, READ_AHEAD)) {
      if (running.size >= AT_ONCE) return;
      const duty = JSON.stringify([kind, lane, key]);
      if (busy.has(key) || !(await duties.take(duty))) continue;
      const done = perform(key).finally(() => duties.release(duty));
      running.set(
        key,
        done.then(parts.onDone, complain).finally(() => running.delete(key)),
      );
    }
  }

  async function perform(key: string): Promise<void> {
    // Another replica may have finished it between the reading and the taking.
    const job = await agenda.get({ kind, lane, key });
    if (!job) return;
    try {
      const next = await parts.handle(job.key);
      await duties.confirm();
      await outages.recover(limit);
      await agenda.settle(job, next && { at: next.againAt, failures: 0 });
    } catch (error) {
      log(`The ${kind} job for ${job.key} failed: ${explain(error)}`);
      if (isErrorOfKind(error, "lease_lost")) return;
      const failures = job.failures + 1;
      const remote = error instanceof RemoteError ? error : undefined;
      await outages.reportIfRateLimit(connection, error);
      const isHopeless = failures >= MOST_REFUSALS && ["not_found", "rejected"].includes(remote?.failure ?? "");
      await agenda.settle(
        job,
        isHopeless ? undefined : { at: Date.now() + backOff(parts.retryMs, failures), failures },
      );
    }
  }

  const pump = startPump(parts.tickMs, turn, complain);
  return {
    nudge: pump.nudge,
    async stop() {
      await pump.stop();
      await Promise.all(running.values());
    },
  };
}
