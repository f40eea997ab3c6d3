import type { ChangePolicy } from "../../config/change-policy-settings.js";
import type { Concern } from "../../domain/policy.js";
import type { Proof, ProofFinding } from "../../domain/proof.js";
import type { Finding, ReviewBriefing, Severity } from "../../domain/review.js";
import { clipMiddle, oneLine, plural } from "../../domain/text.js";
import type { Change } from "../../policy/changes/change.js";
import { wideMatcher } from "../../policy/globs.js";
import { describeFailures } from "../../proof/diagnostics.js";
import { groupBy } from "../../proof/reading/multiset.js";
import { fingerprintOf } from "./place.js";

const LONGEST_DETAIL = 2000;
const RISKS_OF_A_KIND = 4;
/** Policy also tells the agent what to do next, which is no advice for a person. */
const FOR_THE_AGENT = /hand back|^Only the operator|git show HEAD|^Undo\b|^Restore\b|^Mend\b/i;

type Generators = Pick<ChangePolicy, "generators">;
type Facts = Pick<Finding, "category" | "severity" | "title" | "problem" | "impact" | "howToCheck" | "path">;

function finding(identity: unknown, facts: Facts, line = 1): Finding {
  const place = { fingerprint: fingerprintOf(facts.category, identity), line, endLine: line, snippet: "" };
  return { ...facts, ...place, advisory: true, evidence: "deterministic" };
}

const wordingOf = ({ message }: Concern): string =>
  message
    .split(/(?<=\.) (?=[A-Z])/)
    .filter((sentence, index) => index === 0 || !FOR_THE_AGENT.test(sentence))
    .join(" ");

/** What is wrong whoever wrote it. The other concerns, such as a protected path, only limit the agent. */
function breachOf(
  { rule, decision, message, path = "" }: Concern,
  { generators }: Generators,
): { severity: Severity; title: string; impact: string } | undefined {
  if (decision !== "deny") return undefined;
  if (rule === "secret" && message.includes(" adds a secret ")) {
    const impact = "It stays in the history even if a later commit removes it, so it must be revoked.";
    return { severity: "critical", title: "A secret is committed", impact };
  }
  if (rule === "scanner") {
    return { severity: "high", title: "A scanner has a new finding", impact: "The base did not have this finding." };
  }
  if (rule === "dependency") {
    return { severity: "high", title: "A manifest cannot be read", impact: "Installing the dependencies will fail." };
  }
  // A generator that was guessed, or that could not run, shows nothing against the file.
  const isConfigured = generators.some(({ paths }) => wideMatcher(paths)(path));
  if (rule === "generated" && isConfigured && message.includes("the generator wrote something else")) {
    const impact = "The next run of the generator will undo the edit.";
    return { severity: "medium", title: "A generated file does not match its generator", impact };
  }
  return undefined;
}

export function policyOutcome(
  concerns: readonly Concern[],
  policy: Generators,
): { findings: Finding[]; risks: string[] } {
  const findings: Finding[] = [];
  const risks: Concern[] = [];
  for (const concern of concerns) {
    const { rule, path, decision } = concern;
    const [breach, problem] = [breachOf(concern, policy), wordingOf(concern)];
    if (breach && path) {
      const line = Number(/^\d+/.exec(problem.split(`${path}:`)[1] ?? "")?.[0] ?? 1);
      const howToCheck = `Read ${path}. The check is the policy rule \`${rule}\`, which involves no model.`;
      const identity = [rule, problem.replace(/:\d+/g, "")];
      findings.push(finding(identity, { ...breach, category: "policy", path, problem, howToCheck }, line));
    } else if (decision !== "allow" && (rule !== "generated" || problem.includes("In a fresh sandbox"))) {
      risks.push(concern);
    }
  }
  return { findings, risks: [...groupBy(risks, ({ rule }) => rule).values()].flatMap(risksOfOneKind) };
}

/** A folder of protected files must not crowd out the one migration. */
function risksOfOneKind(concerns: readonly Concern[]): string[] {
  if (concerns.length <= RISKS_OF_A_KIND) return concerns.map(wordingOf);
  const rest = concerns.slice(RISKS_OF_A_KIND - 1);
  const paths = [...new Set(rest.flatMap(({ path }) => path ?? []))].join(", ");
  const others = oneLine(`${rest.length} more of that kind${paths ? `: ${paths}` : "."}`, 250);
  return [...concerns.slice(0, RISKS_OF_A_KIND - 1).map(wordingOf), others];
}

const describe = ({ subject, reason, detail }: ProofFinding): string =>
  `${subject}: ${reason}${detail ? `\n${clipMiddle(detail.trim(), LONGEST_DETAIL)}` : ""}`;

/** One finding for each kind of breakage, since one fault often breaks many tests. No test is reported twice. */
export function proofFindings(
  proof: Proof,
  change: Change,
  riskiestPath: string,
  { open, suppressed }: ReviewBriefing,
): Finding[] {
  const reported = new Set([...open, ...suppressed].flatMap(({ brokenTests = [] }) => brokenTests.map(({ id }) => id)));
  const tests = proof.broken.filter(({ id }) => !reported.has(id));
  const brokenTests = tests.map(({ id, file }) => ({ id, file }));
  const facts = { category: "proof", severity: "high", howToCheck: `Run \`${proof.repeat}\`.` } as const;
  const impact = "It does not fail on the base, so merging the change would break it.";
  const [first] = tests;
  const path = first?.failure?.file ?? first?.file ?? riskiestPath;
  const title = `${plural(tests.length, "test")} ${tests.length === 1 ? "fails" : "fail"} with this change`;
  const problem = clipMiddle(describeFailures(tests), LONGEST_DETAIL);
  const line = first?.failure?.file ? first.failure.line : undefined;
  return [
    ...(first ? [{ ...finding(first.id, { ...facts, path, title, problem, impact }, line), brokenTests }] : []),
    ...proof.brokenCommands.map((broken) =>
      finding(broken.subject, {
        ...facts,
        path: pathIn(describe(broken), change) ?? riskiestPath,
        title: oneLine(`${broken.subject} ${broken.reason}`, 120),
        problem: describe(broken),
        impact,
      }),
    ),
  ];
}

/** Often the right consequence of an intended change, so each is a finding only where no model judges the change. */
export function weakenedTests(proof: Proof, change: Change, riskiestPath: string): Finding[] {
  // One finding, since a skipped test is both lost and bent.
  const items = [...proof.lost, ...proof.bent];
  if (items.length === 0) return [];
  const title =
    proof.lost.length > 0 ? "Tests that passed on the base no longer run" : "The change alters what the tests accept";
  const problem = clipMiddle(items.map(({ subject, reason }) => `${subject}: ${reason}`).join("\n"), LONGEST_DETAIL);
  return [
    finding([title, items[0]?.subject], {
      category: "proof",
      severity: "medium",
      path: pathIn(problem, change) ?? riskiestPath,
      title,
      problem,
      impact: "Unless that is meant, a regression could pass unnoticed.",
      howToCheck: `Run \`${proof.repeat}\`.`,
    }),
  ];
}

const pathIn = (text: string, { files }: Change): string | undefined =>
  files.find(({ path }) => text.includes(path))?.path;
