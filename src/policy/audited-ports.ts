import type { AuditNote } from "../domain/audit.js";
import type { Json } from "../domain/conversation.js";
import { explain } from "../domain/errors.js";
import type { Connections } from "../ports/connections.js";
import type { Discussion } from "../ports/discussion.js";
import type { Forge, ForgeRepository } from "../ports/forge.js";
import type { Repository } from "../ports/git.js";
import type { Tracker } from "../ports/tracker.js";

export type Effect = Pick<AuditNote, "action" | "target" | "detail">;

/** `ticket` is given for what is written on one. */
export type EffectRecorder = (
  effect: Effect,
  ticket?: { readonly tracker: string; readonly id: string },
) => Promise<void>;

/** The intent is on record before the effect, so a kill in between loses nothing. A failure gets a note of its own. */
export async function recorded<Result>(
  record: (effect: Effect) => Promise<void>,
  effect: Effect,
  act: () => Promise<Result>,
): Promise<Result> {
  await record(effect);
  try {
    return await act();
  } catch (error) {
    await record({ ...effect, detail: { failed: explain(error) } });
    throw error;
  }
}

export function auditedConnections(connections: Connections, record: EffectRecorder): Connections {
  return {
    ...connections,
    forge: async (name) => auditedForge(await connections.forge(name), record),
    tracker: async (name) => auditedTracker(await connections.tracker(name), record),
    async locateTicket(urlOrKey) {
      const found = await connections.locateTicket(urlOrKey);
      return found && { ...found, tracker: auditedTracker(found.tracker, record) };
    },
  };
}

/** For a push that no run's journal holds. */
export function auditedPushes(repository: Repository, record: EffectRecorder): Repository {
  const write = writer(repository.location, record);
  return { ...repository, push: (update) => write("branch.push", update, () => repository.push(update)) };
}

function auditedForge(forge: Forge, record: EffectRecorder): Forge {
  return {
    ...forge,
    issues: auditedTracker(forge.issues, record),
    repository: (path) => auditedRepository(forge.repository(path), `${forge.name}:${path}`, record),
  };
}

function auditedTracker(tracker: Tracker, record: EffectRecorder): Tracker {
  const on = (id: string): Write =>
    writer(`${tracker.name}:${id}`, (effect) => record(effect, { tracker: tracker.name, id }));
  return {
    ...tracker,
    discussion: (id) => auditedDiscussion(tracker.discussion(id), on(id)),
    move: (id, progress) => on(id)("ticket.move", { progress }, () => tracker.move(id, progress)),
  };
}

type Write = <Result>(action: string, detail: object, act: () => Promise<Result>) => Promise<Result>;

function writer(target: string, record: (effect: Effect) => Promise<void>): Write {
  return (action, detail, act) => recorded(record, { action, target, detail: detail as Json }, act);
}

function auditedDiscussion(discussion: Discussion, write: Write): Discussion {
  return {
    list: () => discussion.list(),
    create: (body, marker) => write("comment.create", { body }, () => discussion.create(body, marker)),
    edit: (id, body, marker) => write("comment.edit", { id, body }, () => discussion.edit(id, body, marker)),
  };
}

/** Every other method must be recorded, or this file does not compile. */
type Read =
  | "describe"
  | "gitAuthorization"
  | "ticketId"
  | "canWrite"
  | "diagnose"
  | "findPullRequests"
  | "openPullRequests"
  | "pullRequest"
  | "holdsWhole"
  | "reviewThreads"
  | "reactions"
  | "ciJobs"
  | "ciLog";

function auditedRepository(forge: ForgeRepository, place: string, record: EffectRecorder): ForgeRepository {
  const write = writer(place, record);
  const on = (number: number): Write => writer(`${place}#${number}`, record);
  const sign = forge.createSignedCommit?.bind(forge);
  const raise = forge.raiseIssue?.bind(forge);
  const writers: Omit<ForgeRepository, Read> = {
    createPullRequest: (request) => write("pull_request.open", request, () => forge.createPullRequest(request)),
    updatePullRequest: (number, text) =>
      on(number)("pull_request.edit", text, () => forge.updatePullRequest(number, text)),
    markReady: (number) => on(number)("pull_request.ready", {}, () => forge.markReady(number)),
    addLabel: (number, label) => on(number)("pull_request.label", { label }, () => forge.addLabel(number, label)),
    requestReviewers: (number, owners) =>
      on(number)("pull_request.ask_reviewers", { owners }, () => forge.requestReviewers(number, owners)),
    discussion: (number) => auditedDiscussion(forge.discussion(number), on(number)),
    reply: (number, thread, body, marker) =>
      on(number)("thread.reply", { thread: thread.id, body }, () => forge.reply(number, thread, body, marker)),
    commentOnLine: (number, comment) => on(number)("thread.open", comment, () => forge.commentOnLine(number, comment)),
    endThread: (number, thread, ending) =>
      on(number)("thread.end", { thread: thread.id, ...ending }, () => forge.endThread(number, thread, ending)),
    setProofStatus: (commit, status) =>
      write("status.proof", { commit, ...status }, () => forge.setProofStatus(commit, status)),
    setReviewStatus: (pullRequest, status) =>
      on(pullRequest.number)("status.review", status, () => forge.setReviewStatus(pullRequest, status)),
    retryJob: (job) => write("ci.retry", job, () => forge.retryJob(job)),
    raiseIssue: raise && ((issue) => write("issue.open", issue, () => raise(issue))),
    createSignedCommit:
      sign &&
      ((commit) => write("commit.sign", { parents: commit.parents, message: commit.message }, () => sign(commit))),
  };
  return { ...forge, ...writers };
}
