import type { CampaignFile } from "../config/campaign-file.js";
import { keyOf } from "../domain/digest.js";
import { PullwrightError } from "../domain/errors.js";
import type { Campaign, Member, Target } from "../ports/campaigns.js";
import { workKeyOf } from "./order.js";
import type { CampaignParts } from "./parts.js";
import { readStandings, standingOf } from "./standing.js";

export interface Submission extends Pick<Campaign, "file" | "requestedBy" | "served" | "confined"> {
  /** `limit`: try only the first so many. */
  readonly dryRun?: { readonly limit?: number };
}

const whatAndWhere = (file: CampaignFile): string => keyOf(workKeyOf(file), file.repositories, file.exclude);

/** Goes on with an unfinished round of the same change, under the file's limits, or else begins a round. Gives the id. */
export async function submitCampaign(parts: CampaignParts, submission: Submission): Promise<string> {
  const { store, runs } = parts;
  const { dryRun, ...given } = submission;
  const id = dryRun ? `${given.file.name}.dry-run` : given.file.name;
  const selected = await runs.select(given);
  if (selected.length === 0) {
    const cure = "Check `repositories` and `exclude`. A pattern finds only what the forge's account can push to.";
    throw new PullwrightError("usage", "The campaign selects no repository.", cure);
  }
  const targets = selected.slice(0, dryRun?.limit);
  for (;;) {
    const known = await store.get(id);
    const standings = known ? await readStandings(store, known) : [];
    if (known && known.served !== given.served && standings.some(({ status }) => status === "working")) {
      const [where, how] = known.served ? ["the service", "with"] : ["the command line", "without"];
      const message = `The campaign ${id} has runs under way at ${where}.`;
      throw new PullwrightError("usage", message, `Let them finish, or run it ${how} --detach.`);
    }
    const goesOn =
      known &&
      known.status !== "finished" &&
      whatAndWhere(known.file) === whatAndWhere(given.file) &&
      (!dryRun || standings.length === targets.length);
    const saved = goesOn
      ? await store.save(withNewLimits(known, given))
      : await beginRound(parts, { ...given, id, dryRun: dryRun && { selected: selected.length } }, known, targets);
    if (saved) return id;
  }
}

/** A halted campaign is judged again, and halts again unless the limits now let it go on. */
function withNewLimits(known: Campaign, given: Omit<Submission, "dryRun">): Campaign {
  const { usd } = given.file.budget;
  const budgetUsd = usd === known.file.budget.usd ? known.budgetUsd : usd;
  return { ...known, ...given, budgetUsd, ...(known.status === "halted" && { status: "running", reason: undefined }) };
}

/** False if the campaign is no longer as `known`. */
export async function beginRound(
  { store }: CampaignParts,
  given: Omit<Submission, "dryRun"> & Pick<Campaign, "id" | "dryRun">,
  known: Campaign | undefined,
  targets: readonly Target[],
): Promise<boolean> {
  const { id, file, requestedBy, served, confined, dryRun } = given;
  const round = (known?.round ?? 0) + 1;
  const earlier = new Map((await store.members(id)).map((each) => [each.member.repo, standingOf(each, served)]));
  // Where the same change has failed before it may well fail again, which should not stop the others.
  const isSameWork = known !== undefined && workKeyOf(known.file) === workKeyOf(file);
  const failedBefore = ({ repo }: Target): boolean => isSameWork && earlier.get(repo)?.status === "failed";
  const members = targets
    .toSorted((first, second) => Number(failedBefore(first)) - Number(failedBefore(second)))
    .map((target, position): Member => {
      const before = earlier.get(target.repo);
      const formerRunId = before?.run ? before.member.runId : before?.member.formerRunId;
      const escalation = before?.member.escalation;
      return { ...target, round, position, formerRunId, escalation, failedBefore: failedBefore(target), offsetUsd: 0 };
    });
  const campaign: Campaign = {
    ...{ id, file, requestedBy, served, confined, dryRun, round },
    version: known?.version ?? 0,
    startedAt: Date.now(),
    status: "running",
    wave: 0,
    judgedFrom: 0,
    budgetUsd: file.budget.usd,
  };
  return store.save(campaign, members);
}
