import { keyOf } from "../../domain/digest.js";
import type { Remark } from "../../domain/posted-finding.js";
import { RemoteError } from "../../domain/remote-error.js";
import type { ForgePullRequest, ForgeRepository } from "../../ports/forge.js";
import type { NewCommit, PinnedRef, Repository } from "../../ports/git.js";
import type { ReviewMemory } from "../../ports/review-memory.js";
import { literal, paragraphs, prose } from "../posting/markdown.js";
import type { Ask } from "./ask.js";
import { instructionsFileIn } from "./instructions-file.js";
import { type Rule, recurs, rulesFrom } from "./rules.js";

const MOST_REMARKS = 60;
const MOST_REMEMBERED = 200;
const TITLE = "Write down what reviewers keep saying";

/** What is remembered of one repository's proposals. */
export interface LessonsNote {
  /** Names the remarks that the model saw last. */
  readonly readKey?: string;
  /** Found, and perhaps not on the forge yet. */
  readonly pending?: readonly Rule[];
  /** The latest pull request's place in the series, and the rules in it. */
  readonly latest?: { readonly count: number; readonly rules: readonly Rule[] };
  /** Every rule so far, so that one which people turned down is not proposed again. */
  readonly proposed?: readonly string[];
}

export interface ProposalParts {
  readonly place: Remark["forge"];
  readonly forge: ForgeRepository;
  readonly repository: Repository;
  /** The default branch. */
  readonly base: PinnedRef;
  readonly memory: ReviewMemory;
  readonly note: { readonly value: LessonsNote; update(change: LessonsNote): Promise<void> };
  readonly ask: Ask;
  readonly label: string;
  /** Makes the rest of a commit as the repository's settings want it. */
  commitFields(title: string, summary: string): Pick<NewCommit, "message" | "author" | "signing">;
}

export const openRemarks = (memory: ReviewMemory, place: Remark["forge"]) => memory.remarks(place, MOST_REMARKS);

/** Turns feedback that recurs into rules, on the one pull request that is open for them. Safe to repeat. */
export async function proposeRules(parts: ProposalParts): Promise<void> {
  const { place, repository, base, memory, note, ask } = parts;
  await publishPending(parts);
  const remarks = await openRemarks(memory, place);
  const readKey = keyOf(remarks.map(({ id }) => id));
  if (!recurs(remarks) || readKey === note.value.readKey) return;
  const { text } = await instructionsFileIn(await repository.tree(base.commit));
  const pending = await rulesFrom(ask, remarks, [text, ...(note.value.proposed ?? [])].join("\n"));
  await note.update({ readKey, pending });
  await publishPending(parts);
}

async function publishPending(parts: ProposalParts): Promise<void> {
  const { forge, base, memory, note } = parts;
  const { pending = [], latest, proposed = [] } = note.value;
  if (pending.length === 0) return;
  const { count, branch, open } = await branchFrom(forge, latest?.count ?? 1);
  const rules = [...(latest?.count === count ? latest.rules : []), ...pending];
  const path = await commitRules(parts, branch, pending);
  if (path) {
    const text = { title: TITLE, body: descriptionOf(path, rules), marker: "review-rules" };
    if (open) await forge.updatePullRequest(open.number, text);
    const { number } = open ?? (await forge.createPullRequest({ ...text, branch, base: base.ref, draft: false }));
    await forge.addLabel(number, parts.label);
  }
  await memory.spendRemarks(pending.flatMap(({ remarks }) => remarks.map(({ id }) => id)));
  const all = [...proposed, ...pending.map(({ text }) => text)].slice(-MOST_REMEMBERED);
  await note.update({ pending: undefined, latest: { count, rules }, proposed: all });
}

/** The first branch of the series whose pull request is open, or that has had none. */
async function branchFrom(forge: ForgeRepository, first: number) {
  for (let count = first; ; count++) {
    const branch = `pullwright/review-rules-${count}`;
    const pullRequests = await forge.findPullRequests(branch);
    const open: ForgePullRequest | undefined = pullRequests.find(({ state }) => state === "open");
    if (open || pullRequests.length === 0) return { count, branch, open };
  }
}

/** On top of whatever the branch holds, people's edits included. Gives the file's path, unless the base has the rules. */
async function commitRules({ repository, base, commitFields }: ProposalParts, branch: string, rules: readonly Rule[]) {
  const tip = (await repository.branchTip(branch)) && (await repository.pin(branch)).commit;
  const parent = tip ?? base.commit;
  const file = await instructionsFileIn(await repository.tree(parent));
  const change = file.withRules(rules.map(({ text }) => text));
  if (!change) return tip && file.path;
  const tree = await repository.writeTree(parent, [change]);
  const fields = commitFields(TITLE, "The same feedback came up on several pull requests.");
  const commit = await repository.commit({ ...fields, tree, parent, at: Date.now() });
  const pushed = await repository.push({ branch, commit, expected: tip });
  if (!pushed.ok) throw new RemoteError(pushed.cause === "moved" ? "unavailable" : "rejected", pushed.reason);
  return file.path;
}

function descriptionOf(path: string, rules: readonly Rule[]): string {
  const evidence = ({ by, pullRequest, text }: Remark): string =>
    `- ${prose(by, 60)}, on pull request ${pullRequest}: ${prose(text, 200)}`;
  return paragraphs(
    `People have given the same feedback several times. The agent and the reviewer both read ${literal(path)}, so a rule there is how they remember it. A model wrote these rules: edit them freely, or close this to turn them down.`,
    ...rules.map(({ text, remarks }) => `**${prose(text, 300)}**\n\n${remarks.slice(0, 5).map(evidence).join("\n")}`),
  );
}
