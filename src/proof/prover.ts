import type { ProofSettings } from "../config/proof-settings.js";
import type { FileChange } from "../domain/change.js";
import { isErrorOfKind } from "../domain/errors.js";
import type { Proof, ProofRun, Readiness } from "../domain/proof.js";
import { plural, shellQuote } from "../domain/text.js";
import type { ResultCache } from "../ports/cache.js";
import type { Repository } from "../ports/git.js";
import type { Project } from "../toolchains/project.js";
import type { TrustLevel } from "../workspace/workspace.js";
import { type ChangedFile, readChange } from "./change.js";
import { combine, type Findings } from "./findings.js";
import { checkHunks } from "./hunk-support.js";
import { proveModule } from "./module-proof.js";
import { type PrecheckRequest, precheck } from "./precheck.js";
import { findTampering } from "./reading/tampering.js";
import { readTestEdits } from "./reading/test-edits.js";
import { type StoredResults, storedResults } from "./stored.js";
import type { SelectTests, Trial } from "./trial.js";
import { type TrialContext, TrialTree } from "./trial-tree.js";
import { describeChecks, judge } from "./verdict.js";

export interface ProverSpec {
  readonly repository: Repository;
  /** Loaded from `baseCommit`. */
  readonly project: Project;
  /** The merge base. */
  readonly baseCommit: string;
  readonly settings: ProofSettings;
  readonly trust: TrustLevel;
  readonly cache: ResultCache;
  readonly selectTests: SelectTests;
}

export interface ProofRequest {
  /** A commit's full id. */
  readonly head: string;
  /** Reuses no stored result. */
  readonly fresh?: boolean;
  /** Runs no build, lint, format or type check, so the verdict is not one to publish. */
  readonly testsOnly?: boolean;
  readonly signal?: AbortSignal;
  onProgress(text: string): void;
  /** Called whenever tests have started. */
  onStart?(): void;
}

export interface Prover {
  prove(request: ProofRequest): Promise<Proof>;
  precheck(request: PrecheckRequest): Promise<Readiness>;
}

export function createProver(spec: ProverSpec): Prover {
  const { repository, project, baseCommit } = spec;
  const stored = storedResults(spec.cache, [repository.id, spec.trust]);
  return {
    prove: (request) => prove(spec, stored, request),
    precheck: async (request) => precheck({ ...request, project, stored, base: await repository.tree(baseCommit) }),
  };
}

async function prove(spec: ProverSpec, stored: StoredResults, request: ProofRequest): Promise<Proof> {
  const { repository, project, baseCommit, settings } = spec;
  const { head, fresh = false, testsOnly = false, signal, onProgress, onStart } = request;
  const files = await readChange(repository, project, baseCommit, head);
  const identity = {
    base: { commit: baseCommit, tree: (await repository.tree(baseCommit)).id },
    head: { commit: head, tree: (await repository.tree(head)).id },
    repeat: `pullwright verify --repo ${shellQuote(repository.location)} --base ${baseCommit} --head ${head}`,
  };
  const environments = await environmentsOf(project, files);
  const key = environments && [
    identity.base.tree,
    identity.head.tree,
    settings.suite,
    settings.suiteSeconds,
    settings.hunkSeconds,
    environments,
    testsOnly,
  ];
  const known = key && !fresh ? await stored.proofs.get(key) : undefined;
  if (known) {
    onProgress("Reusing the stored proof of these trees");
    return { ...known, ...identity, runs: known.runs.map((run) => ({ ...run, reused: true })) };
  }

  const runs: ProofRun[] = [];
  const onRun = (run: ProofRun) => void runs.push(run);
  const context = { project, stored, fresh, signal, onProgress, onStart, onRun };
  const outcome = await examine(spec, context, await openTrial(spec, context, files, head), testsOnly);
  const verification = runs
    .filter((run) => run.tree === "head")
    .map(({ command, exitCode, summary }) => ({ command, exitCode, summary }));
  const proof = { ...outcome, ...identity, verification, runs };
  if (key) await (proof.flaky.length > 0 ? stored.proofs.forget(key) : stored.proofs.put(key, proof));
  return proof;
}

/** Undefined if one cannot be told, as when a program is missing. The module's own proof reports that. */
async function environmentsOf(project: Project, files: readonly ChangedFile[]): Promise<string[] | undefined> {
  const trees = [[], files.map((file) => file.onHead)];
  const modules = project.affectedBy(files.map((file) => file.path));
  try {
    return await Promise.all(modules.flatMap((module) => trees.map((changes) => project.fingerprint(module, changes))));
  } catch (error) {
    if (isErrorOfKind(error, "environment", "workspace")) return undefined;
    throw error;
  }
}

async function openTrial(
  spec: ProverSpec,
  context: TrialContext,
  files: readonly ChangedFile[],
  headCommit: string,
): Promise<Trial> {
  const { repository, project, settings } = spec;
  const [baseFiles, headFiles] = await Promise.all([repository.tree(spec.baseCommit), repository.tree(headCommit)]);
  const base = new TrialTree(context, "base", baseFiles.id, []);
  const head = new TrialTree(
    context,
    "head",
    headFiles.id,
    files.map((file) => file.onHead),
  );
  const crossing = async (name: ProofRun["tree"], version: "withNewTests" | "withOldTests") => {
    const changes = files.filter((file) => file[version] !== file.onBase).map((file) => file[version]);
    const tree = await openTree(spec, context, name, changes);
    return [base, head].find(({ id }) => id === tree.id) ?? tree;
  };
  const [withNewTests, withOldTests] = await Promise.all([
    crossing("base_with_new_tests", "withNewTests"),
    crossing("head_with_old_tests", "withOldTests"),
  ]);
  const selections = new Map<string, Promise<readonly string[]>>();
  const testsNear = (changedPaths: readonly string[]) => {
    const key = changedPaths.join("\0");
    const selection = selections.get(key) ?? spec.selectTests({ tree: headFiles, project, changedPaths });
    selections.set(key, selection);
    return selection;
  };
  const edits = readTestEdits(files);
  return { project, settings, files, edits, baseFiles, headFiles, base, head, withNewTests, withOldTests, testsNear };
}

async function openTree(
  spec: ProverSpec,
  context: TrialContext,
  name: ProofRun["tree"],
  changes: readonly FileChange[],
): Promise<TrialTree> {
  return new TrialTree(context, name, await spec.repository.writeTree(spec.baseCommit, changes), changes);
}

async function examine(spec: ProverSpec, context: TrialContext, trial: Trial, testsOnly: boolean) {
  const { files, project, settings } = trial;
  try {
    const parts = [findingsWithoutRunning(trial)];
    for (const module of project.affectedBy(files.map((file) => file.path)))
      parts.push(await proveModule(trial, module, testsOnly));
    const findings = combine(...parts);
    const judgement = judge(findings, { docsOnly: files.length > 0 && files.every((file) => file.role === "docs") });
    const passes = judgement.verdict !== "failed" && judgement.verdict !== "inconclusive";
    const hunks = await checkHunks({
      trial,
      seconds: passes ? settings.hunkSeconds : 0,
      failToPass: findings.failToPass,
      openTree: (changes) => openTree(spec, context, "head_without_hunk", changes),
    });
    const unchecked = hunks.filter((hunk) => hunk.support === "not_checked").length;
    const hunkNote = `The hunk check left out ${plural(unchecked, "hunk")} (\`proof.hunkSeconds\` is ${settings.hunkSeconds}).`;
    const { tested: _, ...reported } = combine(findings, { notRun: passes && unchecked > 0 ? [hunkNote] : [] });
    return { ...judgement, checks: describeChecks(findings, hunks), ...reported, hunks };
  } finally {
    const trees = new Set([trial.base, trial.head, trial.withNewTests, trial.withOldTests]);
    await Promise.all([...trees].map((tree) => tree.dispose()));
  }
}

function findingsWithoutRunning({ files, edits }: Trial): Partial<Findings> {
  if (files.length === 0) return { notRun: ["Head holds no change from its merge base with base."] };
  const strays = files.filter((file) => !file.module && file.role !== "docs");
  return {
    bent: [...findTampering(files), ...edits.weakened],
    notRun:
      strays.length > 0
        ? [`No module known on base holds ${plural(strays.length, "changed file")}, such as ${strays[0]?.path}.`]
        : [],
  };
}
