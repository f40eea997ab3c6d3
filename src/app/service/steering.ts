import { type Command, commandIn } from "../../domain/comment-command.js";
import { type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { Run, Signal } from "../../domain/run.js";
import { clipMiddle } from "../../domain/text.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import { currentStop } from "../../engine/stops.js";
import { mayApprove } from "../../fix/approvals.js";
import type { Account, Comment, Discussion } from "../../ports/discussion.js";
import type { Store } from "../../ports/store.js";
import type { TrackedTicket, Tracker } from "../../ports/tracker.js";
import type { Services } from "../services.js";
import { openNote } from "./notes.js";
import { isOpen } from "./ticket-runs.js";

const LONGEST_ANSWER = 20_000;

/** Where people can steer a run by comment. */
interface Place {
  /** Names it in notes and in the ids of signals. */
  readonly name: string;
  readonly discussion: Discussion;
  readonly self: Account;
  readonly takesAnswers: boolean;
  /** Comments from before this time were meant for another run. */
  since(run: Run): number;
  maySteer(account: Account): Promise<boolean>;
}

export async function hearTicket(
  services: Services,
  tracker: Tracker,
  ticket: TrackedTicket,
  runId: string,
): Promise<void> {
  const { id, trigger } = ticket;
  await hear(services.store, runId, {
    name: `${tracker.name}:${id}`,
    discussion: tracker.discussion(id),
    self: await tracker.self(),
    takesAnswers: true,
    since: (run) => Math.min(run.createdAt, trigger?.at ?? run.createdAt),
    maySteer: (account) => tracker.maySteer(id, account),
  });
}

/** Commands only. The workflow reads the rest of a pull request's comments as a review. */
export async function hearPullRequest({ store, connections }: Services, runId: string): Promise<void> {
  const run = await store.runs.get(runId);
  const number = (await store.runs.records(runId)).pullRequest?.number;
  if (!run?.request.forge || !isOpen(run) || number === undefined) return;
  const { name, path } = run.request.forge;
  const forge = await connections.forge(name);
  const repository = forge.repository(path);
  await hear(store, runId, {
    name: `${name}:${path}!${number}`,
    discussion: repository.discussion(number),
    self: await forge.self(),
    takesAnswers: false,
    since: ({ createdAt }) => createdAt,
    maySteer: (account) => repository.canWrite(account),
  });
}

/** Each comment is judged once, by how the run stands then. A signal's id is its comment's, so a crash repeats none. */
async function hear(store: Store, runId: string, place: Place): Promise<void> {
  const heard = await openNote(store, "heard", place.name);
  const known = new Set(heard.value.ids);
  const comments = (await place.discussion.list()).filter(
    ({ id, author }) => !known.has(id) && author.id !== place.self.id,
  );
  // Read after the comments, so that the run is at least as far on as they are.
  const run = await store.runs.get(runId);
  if (!run || comments.length === 0) return;
  const entries = await store.journals.read(runId);
  const post = ({ id }: Comment, signal: Signal): Promise<void> =>
    store.inbox.post(runId, { id: `comment:${place.name}:${id}`, signal });

  const answers: Comment[] = [];
  for (const comment of comments.filter((each) => isAfter(each, place.since(run)))) {
    const command = commandIn(comment.body, place.self.name);
    const signal = command && signalFor(command, comment, run, entries);
    const isAnswer = !command && place.takesAnswers && answersHandBack(comment, run, entries);
    if (!(signal || isAnswer) || !(await place.maySteer(comment.author))) continue;
    if (signal) await post(comment, signal);
    else answers.push(comment);
  }
  const last = answers.at(-1);
  const text = clipMiddle(answers.map(({ body }) => visibleMarkdown(body)).join("\n\n"), LONGEST_ANSWER).trim();
  if (last && text) await post(last, { type: "revise", by: last.author.name, text: text.toWellFormed() });
  await heard.update({ ids: [...known, ...comments.map(({ id }) => id)] });
}

/** Many services give times in whole seconds. */
function isAfter({ createdAt }: Comment, time: number): boolean {
  return createdAt >= (createdAt % 1000 === 0 ? time - (time % 1000) : time);
}

function signalFor(command: Command, comment: Comment, run: Run, entries: readonly JournalEntry[]): Signal | undefined {
  const by = comment.author.name;
  if (command === "cancel") return { type: "cancel", by };
  if (command === "retry") {
    const stop = currentStop(run, entries);
    const isStuck = stop?.finalStatus === "blocked" || stop?.finalStatus === "needs_human";
    const deferral = run.status === "deferred" ? lastEntry(entries, "run_deferred") : undefined;
    const since = isStuck ? stop.at : deferral?.at;
    return since !== undefined && isAfter(comment, since) ? { type: "retry", by } : undefined;
  }
  const request = run.status === "waiting" ? lastEntry(entries, "approval_requested") : undefined;
  const counts = request && isAfter(comment, request.at) && mayApprove(request, by);
  return counts ? { type: "approve", by, subject: request.subject } : undefined;
}

function answersHandBack(comment: Comment, run: Run, entries: readonly JournalEntry[]): boolean {
  const stop = currentStop(run, entries);
  if (stop?.finalStatus !== "needs_human" || !isAfter(comment, stop.at)) return false;
  return run.status === "ended" || Boolean(stop.handBack?.questions.length);
}
