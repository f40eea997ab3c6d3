import { randomBytes } from "node:crypto";
import type { Settings } from "../../../config/settings.js";
import { resolveSettings } from "../../../config/settings-files.js";
import { keyOf } from "../../../domain/digest.js";
import { isErrorOfKind } from "../../../domain/errors.js";
import { lazy } from "../../../domain/lazy.js";
import type { Run } from "../../../domain/run.js";
import { decodeText } from "../../../domain/text.js";
import { pinRange } from "../../../review/change/range.js";
import { followEnding, readFeedback } from "../../../review/learning/feedback.js";
import { answerReplies } from "../../../review/posting/answers.js";
import { obeyCommands } from "../../../review/posting/commands.js";
import type { Desk } from "../../../review/posting/desk.js";
import { takeIn } from "../../../review/posting/take-in.js";
import { withRepository } from "../../repositories/with-repository.js";
import { deskAt, noteOn, settingsOn, showOnForge, whereIs } from "../../reviews/desk.js";
import { orderOn, sinceOf } from "../../reviews/pull-request.js";
import type { Services } from "../../services.js";
import { isOpen } from "../ticket-runs.js";
import { askerFor } from "./asker.js";
import { handoverOn } from "./handover.js";
import type { ServedForReview } from "./served.js";

/** One look at a pull request. It acts on how things stand, so looking too often or late does no harm. */
export async function lookAtPullRequest(services: Services, served: ServedForReview, number: number): Promise<void> {
  const { store } = services;
  const live = await served.forge.pullRequest(number);
  if (live.state !== "open" && !(await noteOn(services, served.place, number)).value.runId) return;
  const desk = await deskAt(services, served, live);
  const { runId } = desk.note.value;
  const run = runId === undefined ? undefined : await store.runs.get(runId);
  const settings = lazy(() => settingsOrOperators(services, served, live.base));

  if (run) await cancelIfOutdated(services, desk, run);
  // Before new findings are taken in, so that an override covers only those that its writer could see.
  await obeyCommands(desk, handoverOn(services, served, live));
  if (run?.status === "ended") await takeIn(desk, run, await store.journals.read(run.id));
  await readFeedback(desk);
  await followEnding(desk);
  if (live.state === "open" && isWanted(desk, served, run)) await startReview(services, served, desk, await settings());
  await showOnForge(services, served, desk);
  await answerReplies(desk, {
    open: async () => ({ limit: (await settings()).review.replies, ask: await askerFor(services, await settings()) }),
    read: (path) =>
      withRepository(services, whereIs(served), async (repository) => {
        await pinRange(repository, live.base, { head: live.headRef, headCommit: live.headCommit });
        const bytes = await (await repository.tree(live.headCommit)).read(path);
        return bytes && decodeText(bytes);
      }),
  });
}

/** With a broken file on the base, the review is still started: it fails, and so tells people why. */
async function settingsOrOperators(services: Services, served: ServedForReview, base: string): Promise<Settings> {
  try {
    return await settingsOn(services, served, base);
  } catch (error) {
    if (!isErrorOfKind(error, "config")) throw error;
    return resolveSettings({ operator: services.operator, location: served.repo });
  }
}

async function cancelIfOutdated({ store }: Services, { live, note }: Desk, run: Run): Promise<void> {
  const { asked } = note.value;
  if (!asked || (live.state === "open" && asked.head === live.headCommit && asked.base === live.base)) return;
  await cancel({ store }, run, live.state === "open" ? "a newer push" : "the end of the pull request");
  await note.update({ asked: undefined });
}

async function cancel({ store }: Pick<Services, "store">, run: Run, by: string): Promise<void> {
  if (!run.request.served || !isOpen(run)) return;
  await store.inbox.post(run.id, { id: "cancel:outdated", signal: { type: "cancel", by } });
}

function isWanted({ live, note }: Desk, { backlog }: ServedForReview, run: Run | undefined): boolean {
  const { again, asked } = note.value;
  if (!live.headCommit) return false;
  return again === true || (!asked && (run !== undefined || backlog[live.number] !== live.headCommit));
}

async function startReview(services: Services, served: ServedForReview, desk: Desk, settings: Settings) {
  const { store } = services;
  const { live, note } = desk;
  const { again, asked, runId } = note.value;
  const previous = runId === undefined ? undefined : await store.runs.get(runId);
  const isUnderWay = asked !== undefined && previous?.status === "active";
  // An update reads only what is new, so a request for the whole change waits for it to end.
  if (isUnderWay && previous.request.review?.since) return;
  if (!settings.review.automatic || isUnderWay || (live.draft && !settings.review.drafts && !again)) {
    return note.update({ again: undefined });
  }
  if (previous) await cancel(services, previous, "a request for a new review");
  const { ticket, request } = await orderOn(served, live, settings, again ? undefined : sinceOf(note.value, live));
  // Each run has one successor for a head, so a repeat after a crash finds the same one.
  const key = keyOf("review", served.repo, live.number, runId, live.headCommit, live.base);
  const id = randomBytes(5).toString("hex");
  const review = { ...request.review, automatic: !again };
  const { run } = await store.runs.create({
    id,
    kind: "review",
    key,
    ticket,
    request: { ...request, review, served: true },
  });
  const gates = settings.review.block.length > 0;
  await note.update({ runId: run.id, again: undefined, asked: { head: live.headCommit, base: live.base, gates } });
  if (run.status === "ended") await takeIn(desk, run, await store.journals.read(run.id));
}
