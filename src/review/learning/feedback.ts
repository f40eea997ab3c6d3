import { type Dismissal, type PostedFinding, suppresses } from "../../domain/posted-finding.js";
import { oneLine } from "../../domain/text.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import type { Account } from "../../ports/discussion.js";
import type { ReviewThread } from "../../ports/forge.js";
import type { Desk } from "../posting/desk.js";
import { liveThreadOf } from "../posting/threads.js";

const LONGEST_REASON = 500;

export async function dismiss(desk: Desk, posted: PostedFinding, said: Dismissal): Promise<undefined> {
  if (posted.fate === "addressed") return;
  const reason = oneLine(said.reason ?? "", LONGEST_REASON).toWellFormed() || posted.dismissal?.reason;
  const at = Date.now();
  const dismissal = { ...said, reason };
  const dismissed: PostedFinding = { ...posted, fate: "dismissed", dismissal, vouched: true, ratedAt: at };
  const { id, forge, pullRequest, finding } = posted;
  const text = `Dismissed the reviewer's comment "${finding.title}" on ${finding.path}${reason ? `: ${reason}` : "."}`;
  if (suppresses(dismissed)) {
    await desk.memory.addRemarks([{ id, forge, pullRequest: pullRequest.number, by: said.by, text, at }]);
  }
  await desk.save([dismissed]);
}

/** Reads the thumbs on each open finding, and who has resolved it. Only people with write access count. */
export async function readFeedback(desk: Desk): Promise<void> {
  for (const posted of desk.findings) {
    const thread = liveThreadOf(desk, posted);
    if (!thread) continue;
    if (posted.fate === "open") await readThread(desk, posted, thread);
    else if (posted.fate === "dismissed" && posted.dismissal?.how === "resolving" && !thread.settled) {
      await desk.memory.spendRemarks([posted.id]);
      await desk.save([{ ...posted, fate: "open", dismissal: undefined }]);
    }
  }
}

async function readThread(desk: Desk, posted: PostedFinding, thread: ReviewThread): Promise<void> {
  const { forge, live, note } = desk;
  const dismissBy = ({ id, name }: Account, how: Dismissal["how"]) => {
    const reason = thread.comments.findLast(({ author }) => author.id === id)?.body ?? "";
    return dismiss(desk, posted, { by: name, how, reason: visibleMarkdown(reason) });
  };
  let liked = posted.liked;
  for (const { by, approves } of await forge.reactions(live.number, thread)) {
    if (!(await desk.isMaintainer(by))) continue;
    if (!approves) return dismissBy(by, "reaction");
    liked = true;
  }
  // While a push awaits its review, that push may be the fix. And who likes a finding does not call it wrong.
  const isUnchanged = note.value.reviewed?.head === live.headCommit;
  const resolver = isUnchanged && !liked ? thread.resolvedBy : undefined;
  if (resolver && (await desk.isMaintainer(resolver))) return dismissBy(resolver, "resolving");
  if (liked && !posted.liked) await desk.save([{ ...posted, liked, vouched: true, ratedAt: Date.now() }]);
}

/** Gives open findings their last fate once the pull request has ended, and takes that back if it is reopened. */
export async function followEnding(desk: Desk): Promise<void> {
  const { state, headCommit } = desk.live;
  const isMerged = state === "merged";
  const wasSeen = isMerged && desk.note.value.reviewed?.head === headCommit;
  const changed = desk.findings.flatMap((posted): PostedFinding[] => {
    if (state === "open") return posted.fate === "lapsed" ? [{ ...posted, fate: "open" }] : [];
    const vouched = posted.vouched || isMerged;
    if (posted.fate !== "open") return vouched === posted.vouched ? [] : [{ ...posted, vouched }];
    const fate = wasSeen && posted.shownIn !== "pending" ? "ignored" : "lapsed";
    return [{ ...posted, vouched, fate, ratedAt: Date.now() }];
  });
  await desk.save(changed);
}
