import { keyOf } from "../../domain/digest.js";
import { isErrorOfKind } from "../../domain/errors.js";
import { type JournalEntry, type JournalEvent, lastEntry } from "../../domain/journal.js";
import { workspaceAt } from "../../domain/pinned-base.js";
import { oneLine, plural } from "../../domain/text.js";
import type { PinnedRef, Tree } from "../../ports/git.js";
import { checkpointEvents } from "../checkpoints.js";
import { commentOnce } from "../forge-link.js";
import { latestRound, roundsOf, startRound } from "./rounds.js";
import { rest, type Watch } from "./watch.js";

/** Brings a base that has moved and conflicts into the branch, by a merge that the agent resolves and the harness proves. */
export async function lookAtBase(watch: Watch): Promise<JournalEvent[] | undefined> {
  const { context, live, limits } = watch;
  const { run, entries } = context.held;
  const updates = roundsOf(entries, "conflict");
  const merged = await conflictingMerge(watch);
  if (!merged) return undefined;
  if (updates.some(({ from }) => from === live.headCommit) || updates.length >= limits.baseUpdates) {
    const last = latestRound(entries);
    const why =
      last?.round.cause === "conflict" && last.stop
        ? last.stop.reason
        : `The budget of ${plural(updates.length, "update")} is used.`;
    const reason = `The branch conflicts with ${live.base}, and Pullwright did not resolve that. ${oneLine(why, 1500)}`;
    const events = rest(watch, "needs_human", reason, "conflict");
    if (events.length > 0) await commentOnce(watch.forge, live.number, `conflict:${keyOf(live.headCommit)}`, reason);
    return events;
  }

  const repository = await context.repository();
  const { base, tree, conflicts } = merged;
  const files: JournalEvent[] = [
    { type: "base_pinned", workspace: workspaceAt(run, base) },
    ...(await checkpointEvents(entries, await repository.changesBetween(base.commit, tree), context.parts.blobs)),
  ];
  const message = `${live.base} has moved, and the harness has merged it in. These files conflict: ${conflicts.join(", ")}. Resolve them so that both sides' intent survives, with no conflict marker left, run the tests, and call finish. If the two intents cannot both hold, call hand_back.`;
  return startRound(watch, { cause: "conflict", files: conflicts }, message, files);
}

/** A forge's word on conflicts can be out of date, and some give none for a draft, so git has the last word. */
async function conflictingMerge({
  context,
  live,
}: Watch): Promise<{ base: PinnedRef; tree: string; conflicts: readonly string[] } | undefined> {
  if (live.conflicts === false) return undefined;
  const repository = await context.repository();
  const base = await repository.pin(live.base);
  if ((await repository.mergeBase(live.headCommit, base.commit)) === base.commit) return undefined;
  const merged = await repository.merge(live.headCommit, base.commit).catch((error: unknown) => {
    // A git that is too old to merge must not keep the run from looking at CI and reviews.
    if (live.conflicts || !isErrorOfKind(error, "git")) throw error;
  });
  return merged && merged.conflicts.length > 0 ? { base, ...merged } : undefined;
}

/** The files of an open conflict round that still hold a marker in `tree`. */
export async function unresolvedFiles(entries: readonly JournalEntry[], tree: Tree): Promise<string[]> {
  const round = lastEntry(entries, "round_started")?.round;
  const unresolved: string[] = [];
  for (const path of round?.cause === "conflict" ? round.files : []) {
    if (/^(?:<{7}|>{7}) [0-9a-f]{40}/m.test(String(await tree.read(path)))) unresolved.push(path);
  }
  return unresolved;
}
