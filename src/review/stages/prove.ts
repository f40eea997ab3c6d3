import { type JournalEvent, lastEntry } from "../../domain/journal.js";
import type { Proof } from "../../domain/proof.js";
import { oneLine } from "../../domain/text.js";
import { inspectChange } from "../../policy/changes/inspect.js";
import type { ResultCache } from "../../ports/cache.js";
import { createProver } from "../../proof/prover.js";
import { hasNothingToReview } from "../completion.js";
import type { ReviewContext } from "../context.js";
import { policyOutcome, proofFindings, weakenedTests } from "../findings/deterministic.js";
import { brokenTestFiles, recheck } from "../findings/earlier.js";
import { briefingOf, enter, limitation, rechecksOf, scopeOf } from "../history.js";
import { codeToRead } from "../prompts/finder.js";

const NO_EXECUTION = "No code of this change was run, so there is no proof and no finding could be reproduced.";
const NEAREST_TESTS = 5;
const NO_CACHE: ResultCache = { get: async () => undefined, put: async () => {} };

/** All that needs no model, one step each: the proof, policy, and every earlier finding. */
export async function prove(context: ReviewContext, signal: AbortSignal): Promise<JournalEvent[]> {
  const { entries } = context.held;
  const isEmpty = await hasNothingToReview(context);
  const proof = lastEntry(entries, "proof_recorded")?.proof;
  const checks = lastEntry(entries, "checks_finished");
  if (!checks) {
    if (isEmpty) return [await checkSkipped(context, signal)];
    if (context.request.execute && !proof) return [{ type: "proof_recorded", proof: await runProof(context, signal) }];
    return runChecks(context, proof, signal);
  }

  const done = new Set(rechecksOf(entries).map(({ finding }) => finding.fingerprint));
  const next = briefingOf(entries).open.find(({ fingerprint }) => !done.has(fingerprint));
  if (!next) return [enter("find")];
  const isConclusive = isEmpty || (proof !== undefined && proof.verdict !== "inconclusive");
  const concluded = isConclusive ? (["policy", "proof"] as const) : (["policy"] as const);
  const checked = { findings: checks.findings, broken: proof?.broken ?? [], concluded };
  return [{ type: "finding_rechecked", recheck: await recheck(context, next, checked, signal) }];
}

/** A review should take minutes, so it reverts no hunks and leaves all but the nearest tests to CI unless the settings insist. */
async function runProof(context: ReviewContext, signal: AbortSignal): Promise<Proof> {
  const { trust, headCommit } = context.request;
  const { proof } = await context.settings();
  // The index opens while the sandbox is tried.
  context.meanwhile.add(context.codebase);
  context.meanwhile.start();
  const prover = createProver({
    repository: await context.repository(),
    project: await context.project(),
    baseCommit: context.base,
    settings: { ...proof, suite: proof.suite === "full" ? "full" : "impacted", hunkSeconds: 0 },
    trust,
    cache: trust === "trusted" ? context.parts.cache : NO_CACHE,
    selectTests: async ({ changedPaths }) => {
      const near = await context.testsNear(changedPaths);
      const own = near.filter((path) => changedPaths.includes(path));
      return [
        ...own,
        ...(await brokenTestFiles(context)),
        ...near.filter((path) => !own.includes(path)).slice(0, NEAREST_TESTS),
      ];
    },
  });
  if ((await context.models())?.describe("strong")) context.meanwhile.add(() => codeToRead(context));
  const onStart = context.meanwhile.start;
  return prover.prove({ head: headCommit, signal, onProgress: context.held.announce, onStart });
}

async function askPolicy(context: ReviewContext, execute: boolean, signal: AbortSignal) {
  const { policy } = await context.settings();
  const concerns = await inspectChange({
    repository: await context.repository(),
    base: context.base,
    head: context.request.headCommit,
    policy,
    project: execute ? await context.project() : undefined,
    exhaustive: true,
    signal,
  });
  return { ...policyOutcome(concerns, policy), tooLarge: concerns.some(({ rule }) => rule === "size") };
}

/** Even a document can hold a secret. Nothing is run for such a change, except to check an earlier finding again. */
async function checkSkipped(context: ReviewContext, signal: AbortSignal): Promise<JournalEvent> {
  const hasEarlier = briefingOf(context.held.entries).open.some(({ category }) => category === "policy");
  const { findings } = await askPolicy(context, context.request.execute && hasEarlier, signal);
  return { type: "checks_finished", findings, risks: [], tooLarge: false };
}

async function runChecks(context: ReviewContext, proof: Proof | undefined, signal: AbortSignal) {
  const { execute } = context.request;
  const reader = (await context.models())?.describe("strong");
  const change = await context.change();
  const { findings, risks, tooLarge } = await askPolicy(context, execute, signal);
  if (proof) {
    const riskiest = scopeOf(context.held.entries).paths[0] ?? change.files[0]?.path ?? "";
    findings.push(...proofFindings(proof, change, riskiest, briefingOf(context.held.entries)));
    const weakened = weakenedTests(proof, change, riskiest);
    if (!reader) findings.push(...weakened);
    else risks.push(...weakened.map(({ title, problem }) => `${title}. ${oneLine(problem, 400)}`));
  }
  const finished: JournalEvent = { type: "checks_finished", findings, risks, tooLarge };
  if (!execute) return [finished, limitation(NO_EXECUTION)];
  const blockers = proof?.blockers.map(({ subject, reason }) => oneLine(`${subject}: ${reason}`, 300)) ?? [];
  const untested = limitation(["The tests gave no result.", ...blockers.slice(0, 2)].join(" "));
  return proof?.verdict === "inconclusive" ? [finished, untested] : [finished];
}
