import type { Store } from "../../ports/store.js";
import type { TicketProgress } from "../../ports/tracker.js";
import type { LessonsNote } from "../../review/learning/proposal.js";
import type { PullRequestNote } from "../../review/posting/desk.js";

/** Each kind has one writer: the job of the same subject. */
interface Notes {
  /** By tracker and ticket. */
  ticket: {
    /** The labels and assignments that have been acted on, and the time of the latest. */
    readonly triggers?: { readonly ids: readonly string[]; readonly at: number };
    /** The text that a run went on from after it had begun, and how often that has happened. */
    readonly repinned?: { readonly runId: string; readonly textKey: string; readonly count: number };
    /** This run was cancelled only so that another could start from this text. */
    readonly restart?: { readonly runId: string; readonly textKey: string };
    /** When the ticket was first seen closed or taken back, while its pull request was open. */
    readonly withdrawnAt?: number;
    /** For the status comment, as long as `runId` is the ticket's latest run. */
    readonly notice?: { readonly runId?: string; readonly text: string };
  };
  /** By tracker and ticket. */
  status: { readonly commentId?: string; readonly bodyKey?: string; readonly moved?: `${string}:${TicketProgress}` };
  /** By discussion: the comments that have had their effect. */
  heard: { readonly ids?: readonly string[] };
  /** By forge, repository and number. */
  review: PullRequestNote;
  /** This and the next two are by forge and repository. */
  lessons: LessonsNote;
  /** By number: the heads that are not reviewed unless they change. */
  backlog: { readonly heads?: Readonly<Record<number, string | undefined>> };
  /** By number: the open pull requests as the last poll saw them. */
  listed: { readonly states?: Readonly<Record<number, string>> };
  /** By connection: why its latest poll for tickets failed, and since when polls have. */
  poll: { readonly failure?: { readonly reason: string; readonly at: number } };
  /** By shadow run: when its ticket was first seen closed. */
  shadow: { readonly closedAt?: number };
  /** By run, or by alert. */
  notified: { readonly keys?: readonly string[] };
  /** By run: the last entry that is in its trace. */
  traced: { readonly seq?: number };
  /** By reader: the last note of the audit log that it has had. */
  rests: { readonly seq?: number };
}

export type TicketNote = Notes["ticket"];

export interface Note<Value> {
  readonly value: Value;
  update(change: Value): Promise<void>;
}

export async function openNote<Kind extends keyof Notes>(
  { notes }: Pick<Store, "notes">,
  kind: Kind,
  ...subject: readonly string[]
): Promise<Note<Notes[Kind]>> {
  const key = JSON.stringify([kind, ...subject]);
  let value = ((await notes.get(key)) ?? {}) as Notes[Kind];
  return {
    get value() {
      return value;
    },
    async update(change) {
      const changed = { ...value, ...change };
      if (JSON.stringify(changed) !== JSON.stringify(value)) await notes.put(key, changed);
      value = changed;
    },
  };
}
