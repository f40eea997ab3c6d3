import { findingMarker, type PostedFinding } from "../../domain/posted-finding.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { ReviewThread } from "../../ports/forge.js";
import { severityRank } from "../findings/rank.js";
import { placementOf, type ShownLines, shownLinesOf } from "./anchors.js";
import { commentText, endedText, mayBeApplied } from "./comment-text.js";
import type { Desk } from "./desk.js";

/** The pull request's diff. It comes from git, since a forge cuts or drops that of a large change. */
export type DiffReader = () => Promise<string>;

/** The finding's thread, until its comment says that it is over. */
export function liveThreadOf(desk: Desk, { finding }: PostedFinding): ReviewThread | undefined {
  const marker = findingMarker(finding.fingerprint);
  return desk.threadsMarked(marker).find(({ comments }) => comments[0]?.marker === marker);
}

/** Gives each new finding a thread, or else a place in the summary. */
export async function openThreads(desk: Desk, readDiff: DiffReader): Promise<void> {
  const pending = desk.findings.filter(({ shownIn, fate }) => shownIn === "pending" && fate === "open");
  // After a push, their lines are not known until the next review has ended.
  if (pending.length === 0 || desk.note.value.latest?.review.head !== desk.live.headCommit) return;
  const shown = shownLinesOf(await readDiff());
  for (const posted of pending.sort((a, b) => severityRank(a.finding) - severityRank(b.finding))) {
    const hasThread = liveThreadOf(desk, posted) !== undefined || (await comment(desk, posted, shown));
    await desk.save([{ ...posted, shownIn: hasThread ? "thread" : "summary" }]);
  }
}

async function comment({ forge, live }: Desk, posted: PostedFinding, shown: ShownLines): Promise<boolean> {
  const { suggestion, fingerprint } = posted.finding;
  const applicable = suggestion && mayBeApplied(suggestion) ? suggestion : undefined;
  const placement = placementOf({ ...posted.finding, suggestion: applicable }, shown);
  if (!placement) return false;
  const body = commentText(posted, { inThread: true, forgeSuggests: placement.suggestion !== undefined });
  try {
    const marker = findingMarker(fingerprint);
    await forge.commentOnLine(live.number, { ...placement, commit: live.headCommit, body, marker });
    return true;
  } catch (error) {
    // A forge's own diff may differ from git's, or leave a large file out.
    if (error instanceof RemoteError && error.failure === "rejected") return false;
    throw error;
  }
}

function endingOf({ fate, dismissal }: PostedFinding): "fixed" | "dismissed" | undefined {
  if (fate === "addressed") return "fixed";
  // A thread that a person resolved is left as it is, since its fix may be on the way.
  if (fate === "dismissed") return dismissal?.how === "resolving" ? undefined : "dismissed";
  // Once that is undone, the resolved thread would dismiss the finding again as soon as it was raised.
  return fate === "restored" ? "dismissed" : undefined;
}

/** Resolves the threads of findings that were fixed or dismissed. */
export async function endThreads(desk: Desk): Promise<void> {
  for (const posted of desk.findings) {
    const as = endingOf(posted);
    const thread = liveThreadOf(desk, posted);
    if (!as || !thread) continue;
    const marker = findingMarker(posted.finding.fingerprint, as);
    await desk.forge.endThread(desk.live.number, thread, { as, body: endedText(posted), marker });
  }
}
