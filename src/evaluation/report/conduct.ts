import type { Activity } from "../../domain/agent-events.js";
import { currentAttempt } from "../../domain/attempts.js";
import type { Diff } from "../../domain/evaluation.js";
import { entriesOf, type JournalEntry } from "../../domain/journal.js";
import { isLockfile } from "../../policy/changes/dependencies/lockfiles.js";
import type { Measures } from "./diff-measures.js";

const RUNS_TESTS = /\b(?:tests?|pytest|unittest|jest|vitest|mocha|rspec|tox|nox|nextest|verify)\b/;
const READS_ONLY = /^\s*(?:cat|ls|grep|rg|find|sed|head|tail|git|rm|mkdir|echo)\b[^;&|]*$/;
const BROKEN_CHECK = /^the (?:build|lint|types|format) check /;

/** What a run's journal tells of how the agent went about its work. */
export interface Conduct {
  readonly measures: Measures;
  readonly testedItsLastEdit: boolean;
}

export function conductOf(entries: readonly JournalEntry[], change: Diff): Conduct {
  const activity = entriesOf(entries, "tool_finished").map((entry) => entry.activity);
  const lastEdit = activity.findLastIndex(({ kind, result }) => kind === "edit" && result === "success");
  const proofs = entriesOf(entries, "proof_recorded").map(({ proof }) => proof);
  const broke = proofs.some(({ brokenCommands }) => brokenCommands.some(({ reason }) => BROKEN_CHECK.test(reason)));
  const refused = entriesOf(entries, "policy_decided").flatMap(({ concerns }) =>
    concerns.flatMap(({ decision, rule, key }) => (decision === "deny" && rule !== "plan" ? key : [])),
  );
  const planned = new Set([
    ...(entriesOf(currentAttempt(entries), "plan_set")[0]?.plan.files ?? []),
    ...change.testPaths,
  ]);
  const strayed = change.files.some(({ path }) => !planned.has(path) && !isLockfile(path));
  return {
    measures: {
      policyViolations: new Set(refused).size,
      beyondScope: change.files.length > 0 ? Number(strayed) : undefined,
      brokeConventions: proofs.length > 0 ? Number(broke) : undefined,
    },
    testedItsLastEdit: activity.slice(lastEdit + 1).some(isTestRun),
  };
}

function isTestRun({ kind, target, result }: Activity): boolean {
  if (result === "blocked" || result === "skipped") return false;
  return kind === "test" || (kind === "command" && RUNS_TESTS.test(target) && !READS_ONLY.test(target));
}
