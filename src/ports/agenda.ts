import type { RunKind, RunProgress } from "../domain/run.js";

/**
 * Names one thing to look at. `lane` is the connection that the job talks to, so that its outage delays no other.
 *
 * | kind       | lane             | key             | asks to                                   |
 * | `run`      | forge, or empty  | a run's id      | drive the run                             |
 * | `ticket`   | tracker          | a ticket's id   | bring the ticket's run in step with it    |
 * | `status`   | tracker          | a ticket's id   | bring its status comment up to date       |
 * | `commands` | forge            | a run's id      | read the commands on its pull request     |
 * | `hint`     | forge            | a hint, as JSON | wake the runs that it concerns            |
 * | `notify`   | empty            | a run's id      | send the notification that is due, if any |
 * | `review`   | forge            | `PATH!NUMBER`   | bring a pull request's review up to date  |
 * | `lessons`  | forge            | a repository    | propose rules from feedback that recurs   |
 * | `trial`    | empty            | a run's id      | record how it ended, for its rollout      |
 * | `campaign` | empty            | a campaign's id | start the runs that may start now         |
 */
export interface JobName {
  readonly kind:
    | "run"
    | "ticket"
    | "status"
    | "commands"
    | "hint"
    | "notify"
    | "review"
    | "lessons"
    | "trial"
    | "campaign";
  readonly lane: string;
  readonly key: string;
}

export const reviewJob = ({ name, path }: { name: string; path: string }, number: number): JobName => ({
  kind: "review",
  lane: name,
  key: `${path}!${number}`,
});

export interface Job extends JobName {
  /** Grows each time that the job is asked for again. */
  readonly version: number;
  readonly failures: number;
}

/** What the queue must know of a run to choose among many. */
export interface QueuedRun extends Pick<RunProgress, "status" | "stage"> {
  readonly id: string;
  readonly kind: RunKind;
  readonly repo: string;
  readonly forge: string;
  readonly hasPullRequest: boolean;
  readonly isCancelled: boolean;
  readonly isDryRun: boolean;
}

/**
 * The service's durable list of things to do. Asking twice for a job makes one.
 * The store itself asks for a served run's jobs, in the transaction that creates, signals or changes the run.
 */
export interface Agenda {
  /** Makes the jobs due now. */
  add(jobs: readonly JobName[]): Promise<void>;
  /** Makes a run due now, if the service runs it. */
  wake(runId: string): Promise<void>;
  get(name: JobName): Promise<Job | undefined>;
  /** Longest due first. */
  due(kind: JobName["kind"], lane: string, limit: number): Promise<readonly Job[]>;
  /** Longest due first. */
  dueRuns(): Promise<readonly QueuedRun[]>;
  /** Removes the job, or puts it off until `next.at`. One that was asked for again since it was read stays due. */
  settle(job: Job, next?: { readonly at: number; readonly failures: number }): Promise<void>;
}

/** The text that a person had before them when they labelled or assigned a ticket. */
export interface Sighting {
  readonly ticketId: string;
  readonly accountId: string;
  readonly textKey: string;
  readonly at: number;
}

/** A verified webhook delivery, reduced to what it asks for. */
export interface Arrival {
  readonly source: string;
  readonly id: string;
  readonly jobs: readonly JobName[];
  readonly sightings: readonly Sighting[];
}

export interface DeliveryStore {
  /** One transaction for all. For each: false if it was recorded before, and then it has no effect. */
  record(arrivals: readonly Arrival[]): Promise<readonly boolean[]>;
  sightings(tracker: string, ticketId: string): Promise<readonly Sighting[]>;
  forgetBefore(time: number): Promise<void>;
}

/** What the service remembers outside any journal, as JSON. */
export interface NoteStore {
  get(key: string): Promise<unknown>;
  put(key: string, value: unknown): Promise<void>;
}
