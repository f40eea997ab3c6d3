import type { AuditNote, Link } from "../../domain/audit.js";
import type { JournalEvent } from "../../domain/journal.js";
import { decodeText } from "../../domain/text.js";
import type { Services } from "../services.js";
import { notesOf, runIdsOf } from "./paging.js";

export interface AuditRow {
  readonly at: string;
  readonly chain: "log" | "run";
  readonly runId?: string;
  readonly seq: number;
  readonly by: string;
  readonly action: string;
  readonly target?: string;
  readonly result?: string;
  readonly diff?: string;
  readonly hash: string;
  /** The note or the event, which serialises to the text that was hashed. */
  readonly detail: AuditNote | JournalEvent;
}

export interface AuditFilter {
  readonly runId?: string;
  /** Milliseconds since the epoch. `until` is not included. */
  readonly since?: number;
  readonly until?: number;
}

/** The log's notes, then each run's journal. Only one run is in memory at a time. */
export async function* auditRows(services: Services, filter: AuditFilter): AsyncGenerator<AuditRow> {
  const { audit } = services.store;
  const { runId, since = 0, until = Number.POSITIVE_INFINITY } = filter;
  const isWanted = ({ at }: Link): boolean => at >= since && at < until;
  for await (const link of notesOf(audit, (await audit.head()).seq)) {
    const note = JSON.parse(link.text) as AuditNote;
    if (!isWanted(link) || (runId !== undefined && note.runId !== runId)) continue;
    yield {
      ...placeOf(link, "log", note.runId),
      by: note.by,
      action: note.action,
      target: note.target,
      hash: link.hash,
      detail: note,
    };
  }
  for await (const id of runId === undefined ? runIdsOf(audit, since) : [runId])
    yield* rowsOfRun(services, id, isWanted);
}

const placeOf = ({ at, seq }: Link, chain: AuditRow["chain"], runId?: string) =>
  ({ at: new Date(at).toISOString(), chain, runId, seq }) as const;

async function* rowsOfRun(
  { store, redactor }: Services,
  id: string,
  isWanted: (link: Link) => boolean,
): AsyncGenerator<AuditRow> {
  let asker = (await store.runs.get(id))?.request.requestedBy ?? "";
  for (const link of (await store.audit.chainOf(id))?.links ?? []) {
    const event = JSON.parse(link.text) as JournalEvent;
    asker = newAsker(event) ?? asker;
    if (!isWanted(link)) continue;
    const by = event.type === "signal_received" ? event.signal.by : asker;
    const stored = event.type === "change_committed" && event.diff ? await store.blobs.get(event.diff) : undefined;
    const diff = stored && redactor.text(decodeText(stored));
    yield {
      ...placeOf(link, "run", id),
      by,
      action: event.type,
      ...gistOf(event),
      diff,
      hash: link.hash,
      detail: event,
    };
  }
}

/** Work that follows a revision, a retry or a reviewer's request is theirs. An approval asks for nothing new. */
function newAsker(event: JournalEvent): string | undefined {
  if (event.type === "signal_received" && ["revise", "retry"].includes(event.signal.type)) return event.signal.by;
  if (event.type !== "round_started" || event.round.cause !== "review") return undefined;
  return [...new Set(event.round.requests.map(({ by }) => by))].join(", ");
}

function gistOf(event: JournalEvent): Pick<AuditRow, "target" | "result"> {
  switch (event.type) {
    case "tool_started":
      return { target: event.name };
    case "tool_finished":
      return { target: `${event.name} ${event.activity.target}`.trim(), result: event.activity.result };
    case "signal_received":
      return { target: event.signal.type === "approve" ? event.signal.subject : undefined, result: event.signal.type };
    case "approval_requested":
      return { target: event.subject };
    case "policy_decided":
      return { target: event.about, result: event.decision };
    case "change_committed":
      return { target: event.commit };
    case "proof_recorded":
      return { target: event.proof.head.commit, result: event.proof.verdict };
    case "push_intended":
    case "branch_pushed":
      return { target: `${event.branch.name} ${event.branch.commit}` };
    case "pull_request_published":
      return { target: event.pullRequest.url ?? event.pullRequest.branch };
    case "model_requested":
    case "model_replied":
      return { target: event.model };
    case "outcome_recorded":
      return { target: event.outcome.by, result: event.outcome.state };
    case "run_ended":
    case "run_following":
      return { result: event.finalStatus };
    default:
      return {};
  }
}
