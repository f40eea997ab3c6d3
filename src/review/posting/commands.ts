import { type ReviewCommand, reviewCommandIn } from "../../domain/comment-command.js";
import { keyOf } from "../../domain/digest.js";
import { FINDING_ID, findingMarker, type PostedFinding, reviewReplyMarker } from "../../domain/posted-finding.js";
import type { Comment } from "../../ports/discussion.js";
import type { ReviewThread } from "../../ports/forge.js";
import { dismiss } from "../learning/feedback.js";
import type { Desk } from "./desk.js";
import { obstaclesOn } from "./gate.js";

const WHICH = "Which finding? Reply in its thread, or give its id from the summary, as in `/pullwright VERB ID`.";

/** How the reviewer has the agent work on a finding. */
export interface Handover {
  /** Safe to repeat with the same `key`. Gives inert Markdown that says what happens next. */
  fix(posted: PostedFinding, by: string, key: string): Promise<string>;
}

/** A person's comment, on the pull request or in a finding's thread. */
export interface Said {
  /** A forge may number the two kinds separately. */
  readonly key: string;
  readonly comment: Comment;
  readonly thread?: ReviewThread;
  readonly about?: PostedFinding;
}

/** Those that have not had their effect yet, oldest first. */
export function unheard(desk: Desk): Said[] {
  const inThreads = desk.findings.flatMap((about) =>
    desk
      .threadsMarked(findingMarker(about.finding.fingerprint))
      .flatMap((thread) => thread.comments.map((comment) => ({ key: `line/${comment.id}`, comment, thread, about }))),
  );
  const heard = new Set(desk.note.value.heard);
  return [...inThreads, ...desk.comments.map((comment) => ({ key: comment.id, comment }))]
    .filter(({ key, comment }) => comment.author.id !== desk.self.id && !heard.has(key))
    .sort((a, b) => a.comment.createdAt - b.comment.createdAt);
}

export const markHeard = ({ note }: Desk, ...keys: readonly string[]): Promise<void> =>
  note.update({ heard: [...(note.value.heard ?? []), ...keys] });

const markerFor = ({ key }: Said): string => reviewReplyMarker(keyOf(key).slice(0, 12));

/** A reply comes after the effect, so it shows what was done before a kill, or from another state folder. */
export const isAnswered = ({ comments, self }: Desk, said: Said): boolean =>
  (said.thread?.comments ?? comments).some(({ marker, author }) => marker === markerFor(said) && author.id === self.id);

/** Answers where the person spoke. */
export async function reply({ forge, live }: Desk, said: Said, body: string): Promise<void> {
  if (said.thread) await forge.reply(live.number, said.thread, body, markerFor(said));
  else await forge.discussion(live.number).create(body, markerFor(said));
}

/** Carries out what people with write access have commanded, each comment once. */
export async function obeyCommands(desk: Desk, handover: Handover): Promise<void> {
  for (const said of unheard(desk)) {
    const command = reviewCommandIn(said.comment.body, desk.self.name);
    if (!command) continue;
    const counts = !isAnswered(desk, said) && (await desk.isMaintainer(said.comment.author));
    const answer = counts && (await obey(desk, handover, said, command));
    if (answer) await reply(desk, said, answer);
    await markHeard(desk, said.key);
  }
}

async function obey(desk: Desk, handover: Handover, said: Said, { verb, rest }: ReviewCommand) {
  const by = said.comment.author.name;
  const { note } = desk;
  if (verb === "review") return note.update({ again: true });
  if (verb === "override") {
    const { latest } = note.value;
    if (latest?.review.head !== desk.live.headCommit) return "The latest push has no review to override yet.";
    return note.update({ override: { by, head: latest.review.head, subjects: obstaclesOn(desk) } });
  }
  const [, word = "", afterWord = ""] = /^(\w*)[\s:,.]*(.*)$/s.exec(rest) ?? [];
  const named = desk.findings.find(({ id }) => id === word.toLowerCase());
  const posted = named ?? desk.findings.find(({ id }) => id === said.about?.id);
  // On the agent's own pull request, "/pullwright fix the typo" is for the run that follows it.
  const isForAgent = verb === "fix" && desk.live.author.id === desk.self.id && !FINDING_ID.test(rest);
  if (!posted) return isForAgent ? undefined : WHICH.replace("VERB", verb);
  if (verb === "dismiss") return dismiss(desk, posted, { by, how: "command", reason: named ? afterWord : rest });
  if (posted.fate === "addressed") return "That finding has been fixed already.";
  await desk.save([{ ...posted, liked: true, vouched: true, ratedAt: posted.ratedAt ?? Date.now() }]);
  return handover.fix(posted, by, said.key);
}
