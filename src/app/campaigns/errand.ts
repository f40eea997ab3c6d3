import { type Ticked, tick } from "../../campaign/tick.js";
import { keyOf } from "../../domain/digest.js";
import { inert } from "../../domain/inert.js";
import type { Notifier } from "../../ports/notifier.js";
import { deliver } from "../service/notifications.js";
import type { Services } from "../services.js";
import { campaignParts } from "./runs.js";

const LONGEST_LOOK_MS = 3000;

/** The service's job for one campaign. Whoever steers the campaign makes the job due again. */
export async function tendCampaign(
  services: Services,
  notifiers: readonly Notifier[],
  pollSeconds: number,
  id: string,
): Promise<{ againAt: number } | undefined> {
  if (!(await services.store.campaigns.get(id))?.served) return undefined;
  const ticked = await tick(campaignParts(services), id);
  const { status, nextRoundAt } = ticked.campaign;
  if (status === "halted") await tellOfHalt(services, notifiers, ticked);
  if (status === "running") return { againAt: Date.now() + Math.min(1000 * pollSeconds, LONGEST_LOOK_MS) };
  return nextRoundAt === undefined ? undefined : { againAt: nextRoundAt };
}

/** A notification is about a run, so it names one that failed, or else the last. */
async function tellOfHalt(
  { store }: Services,
  notifiers: readonly Notifier[],
  { campaign, standings }: Ticked,
): Promise<void> {
  const started = standings.filter(({ run }) => run);
  const member = (started.findLast(({ status }) => status === "failed") ?? started.at(-1))?.member;
  const run = member?.runId && notifiers.length > 0 ? await store.runs.get(member.runId) : undefined;
  if (!member || !run) return;
  const { id, round, file, reason = "" } = campaign;
  await deliver(store, notifiers, run, `campaign:${id}`, {
    id: keyOf(id, round, reason, run.id),
    event: "blocked",
    runId: run.id,
    repository: member.forge?.path ?? member.repo,
    title: inert(`The campaign ${id} has halted: ${file.title}`),
    reason,
    questions: [],
  });
}
