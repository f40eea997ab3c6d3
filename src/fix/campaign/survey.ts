import type { CampaignTask } from "../../domain/campaign.js";
import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import { checkpointEvents } from "../checkpoints.js";
import type { FixContext } from "../context.js";
import { block, handBack } from "../endings.js";
import { claimCampaignBranch } from "./branch.js";
import { runCheck, runCodemod } from "./commands.js";
import { isAnswered, sinceAdmission } from "./history.js";
import { isFlaky, rerun, rerunEvent } from "./reruns.js";

/** Adds what it saw to `seen`, and gives the run's ending if there is no point in going on. */
type Look = (
  context: FixContext,
  task: CampaignTask,
  seen: JournalEvent[],
  signal: AbortSignal,
) => Promise<JournalEvent[] | undefined>;

/** A campaign's first step in a repository: finds out whether it needs the change, and runs the codemod. */
export async function survey(context: FixContext, signal: AbortSignal): Promise<JournalEvent[] | undefined> {
  const { run, entries } = context.held;
  const task = run.request.campaign;
  if (!task || lastEntry(sinceAdmission(entries), "change_found_needed")) return undefined;
  const seen: JournalEvent[] = [];
  for (const look of [check, earlierPullRequests, codemod, flakyTests]) {
    const ending = await look(context, task, seen, signal);
    // A person who has answered wants the agent to try.
    if (ending && !isAnswered(entries)) return [...seen, ...ending];
  }
  return [...seen, { type: "change_found_needed" }];
}

const needless = (why: string): JournalEvent[] => [
  { type: "change_found_needless" },
  { type: "run_ended", finalStatus: "abandoned", reason: `Nothing to change: ${why}.` },
];

const check: Look = async (context, task, seen, signal) => {
  if (!task.check) return undefined;
  const { project, tree } = await context.base();
  const { event, isBroken } = await runCheck({ project, changes: [], signal }, task.check, tree.id);
  seen.push(event);
  if (isBroken) return handBack(context.held, "check_broken", `The campaign's check could not run. ${event.output}`);
  return event.passed ? needless("the campaign's check passes") : undefined;
};

const earlierPullRequests: Look = async (context, task) => {
  if (lastEntry(context.held.entries, "branch_pushed")) return undefined;
  const claim = await claimCampaignBranch(context, task);
  if (!("refused" in claim)) return undefined;
  return claim.cause === "merged" ? needless(claim.refused) : handBack(context.held, claim.cause, claim.refused);
};

const codemod: Look = async (context, task, seen, signal) => {
  if (!task.codemod) return undefined;
  const { held, parts } = context;
  const { project } = await context.base();
  held.announce("Running the codemod");
  const { event, changes } = await runCodemod({ project, changes: [], signal }, task.codemod);
  // What a codemod left half done is nothing to build on.
  seen.push(event, ...(await checkpointEvents(held.entries, event.passed ? changes : [], parts.blobs)));
  if (!event.passed) return handBack(held, "codemod_failed", `The codemod failed. ${event.output}`);
  return changes.length === 0 && !task.check ? needless("the codemod changed no file") : undefined;
};

const flakyTests: Look = async (context, task, seen, signal) => {
  if (!task.reruns) return undefined;
  const { held } = context;
  const { project, tree } = await context.base();
  const { runs, tallies } = await rerun({ project, changes: [], signal }, task.reruns, held.announce);
  const flaky = [...tallies.values()].filter(isFlaky);
  seen.push(rerunEvent(tree.id, runs, flaky));
  if (![...tallies.values()].some(({ passes }) => passes > 0))
    return block(held, "no_tests", `No test passed in ${runs} runs, so none could be found flaky.`);
  return flaky.length === 0 ? needless(`no test both passed and failed in ${runs} runs`) : undefined;
};
