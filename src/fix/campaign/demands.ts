import { type EntryOf, entriesOf, type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { Proof } from "../../domain/proof.js";
import type { Bench } from "../../policy/changes/fresh-sandbox.js";
import { code } from "../../proof/markdown.js";
import type { FixContext } from "../context.js";
import { runCheck } from "./commands.js";
import { flakyOnBase } from "./history.js";
import { describeRate, describeRates, rerun, rerunEvent, runsToTrust } from "./reruns.js";

const SHOWN_TESTS = 10;

interface Shortfall {
  readonly cause: string;
  readonly problem: string;
}

/** What a campaign asks of a change beyond its proof, if this one falls short. Each tree is tried once. */
export async function unmetByCampaign(
  context: FixContext,
  proof: Proof,
  signal: AbortSignal,
): Promise<Shortfall | undefined> {
  const { held } = context;
  const task = held.run.request.campaign;
  if (!task || proof.verdict === "inconclusive") return undefined;
  const { tree } = proof.head;
  const changes = await (await context.repository()).changesBetween(proof.base.commit, proof.head.commit);
  const bench = { project: (await context.base()).project, changes, signal };

  if (task.check) {
    if (!onTree(held.entries, "check_ran", tree)) await held.append([(await runCheck(bench, task.check, tree)).event]);
    const checked = onTree(held.entries, "check_ran", tree);
    if (!checked?.passed) return { cause: "check_failed", problem: `The campaign's check fails. ${checked?.output}` };
  }
  return stillFlaky(context, bench, proof);
}

async function stillFlaky({ held }: FixContext, bench: Bench, proof: Proof): Promise<Shortfall | undefined> {
  const before = flakyOnBase(held.entries);
  if (!before?.tests.length) return undefined;
  const { tree } = proof.head;
  let after: Omit<EntryOf<"tests_rerun">, "seq" | "at"> | undefined = onTree(held.entries, "tests_rerun", tree);
  if (!after) {
    // One failure decides it, and so does a run in which none of them took part.
    const { runs, tallies } = await rerun(bench, runsToTrust(before.tests, before.runs), held.announce, (seen) => {
      const own = before.tests.flatMap(({ id }) => seen.get(id) ?? []);
      return own.some(({ failures }) => failures > 0) || (seen.size > 0 && own.every(({ passes }) => passes === 0));
    });
    const same = before.tests.map(({ id }) => tallies.get(id) ?? { id, passes: 0, failures: 0 });
    after = rerunEvent(tree, runs, same);
    await held.append([after]);
  }
  const { runs, output } = after;
  // A test that has stopped running is in quarantine, which only a flagged proof puts before a person.
  const tests = after.tests.filter(
    ({ passes, failures }) => failures > 0 || (passes < runs && proof.verdict !== "flagged"),
  );
  if (tests.length === 0) return undefined;
  const problem = `The harness ran the tests again on your change.\n${describeRates({ tests, runs })}\n\n${output}`;
  return { cause: "flaky", problem: problem.trim() };
}

const onTree = <Type extends "check_ran" | "tests_rerun">(entries: readonly JournalEntry[], type: Type, tree: string) =>
  entriesOf(entries, type).findLast((entry) => "tree" in entry && entry.tree === tree);

export function passedReruns(entries: readonly JournalEntry[], tree: string): boolean {
  const after = onTree(entries, "tests_rerun", tree);
  return after?.tests.every(({ passes, failures }) => failures === 0 && passes >= after.runs) ?? false;
}

/** Lines of Markdown for a pull request: what the harness saw for the campaign, beside the proof of `tree`. */
export function campaignEvidence(entries: readonly JournalEntry[], tree: string): string[] {
  const [before, after] = [flakyOnBase(entries), onTree(entries, "tests_rerun", tree)];
  const check = onTree(entries, "check_ran", tree);
  const rates = (before?.tests ?? []).slice(0, SHOWN_TESTS).flatMap((test, index) => {
    const now = after?.tests[index];
    if (!before || !after || !now) return [];
    return `- Flaky test ${code(test.id)}: ${describeRate(test, before.runs)} on base, and ${describeRate(now, after.runs)} on head`;
  });
  return [
    ...(lastEntry(entries, "codemod_ran")?.passed ? ["- The campaign's codemod ran first, in the sandbox"] : []),
    ...(check?.passed ? [`- The campaign's check fails on base, and passes on head: ${code(check.command)}`] : []),
    ...rates,
  ];
}
