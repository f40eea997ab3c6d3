import { stripVTControlCharacters } from "node:util";
import type { Proof, ProofFinding, ProofHunk } from "../domain/proof.js";
import { CHECK_TITLES, SUPPORT_LABELS, TREE_LABELS } from "../domain/proof-words.js";
import { clipMiddle, oneLine } from "../domain/text.js";
import { describeFailures } from "./diagnostics.js";

const REPORT_ITEMS = 25;
const EVIDENCE_ITEMS = 3;
const DETAILED_ITEMS = 3;
/** The proof's own notes name settings as code. */
const ESCAPED_SETTING = /\\`(proof\.[a-z: ]+)\\`/gi;

/** The full report. */
export function proofMarkdown(proof: Proof): string {
  const checks = proof.checks.map(
    ({ name, outcome, summary }) => `| ${CHECK_TITLES[name]} | ${outcome.replace("_", " ")} | ${plain(summary)} |`,
  );
  const runs = proof.runs.map((run) => {
    const place = run.folder === "." ? "" : ` in ${code(run.folder)}`;
    return `${code(run.command)}${place} on ${TREE_LABELS[run.tree]}: ${plain(run.summary)}${run.reused ? " (stored result)" : ""}`;
  });
  const hunks = proof.hunks.map(
    (hunk) => `${code(placeOf(hunk))} (+${hunk.addedLines} −${hunk.removedLines}): ${SUPPORT_LABELS[hunk.support]}`,
  );
  const trees = (["base", "head"] as const).map(
    (side) => `${side}: commit ${code(proof[side].commit)}, tree ${code(proof[side].tree)}`,
  );
  const blocks = [
    `## Proof: ${proof.verdict}`,
    plain(proof.reason),
    ["| Check | Outcome | Summary |", "|---|---|---|", ...checks].join("\n"),
    section("Failing before, passing after", proof.failToPass.map(code)),
    proof.broken.length > 0 ? `### Broken tests\n\n${fenced(describeFailures(proof.broken))}` : "",
    findingSection("Broken commands", proof.brokenCommands),
    findingSection("Could not run", proof.blockers),
    findingSection("Lost", proof.lost),
    findingSection("Bent", proof.bent),
    findingSection("Proves nothing", proof.provesNothing),
    section("Hunks", hunks),
    section("Already failing on base", proof.alreadyFailing.map(code)),
    section("Flaky", proof.flaky.map(code)),
    section("Not run", proof.notRun.map(plain)),
    section("Runs", runs),
    section("Trees", trees),
    `To repeat this proof:\n\n${fenced(proof.repeat)}`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** A few lines for a pull request's description. */
export function evidenceMarkdown(proof: Proof): string {
  const hunks = (...kinds: ProofHunk["support"][]) =>
    proof.hunks.filter((hunk) => kinds.includes(hunk.support)).map((hunk) => code(placeOf(hunk)));
  const line = (label: string, items: readonly string[]) =>
    items.length > 0 ? `- ${label}: ${capped(items, EVIDENCE_ITEMS).join(", ")}` : "";
  const latest = new Map(
    proof.verification.map((run) => [run.command, `${code(run.command)} (${plain(run.summary)})`]),
  );
  const verdict = proof.verdict === "checked" ? "checked, but unproven" : proof.verdict;
  return [
    `**Verdict: ${verdict}.** ${plain(proof.reason)}\n`,
    line("Failing before, passing after", proof.failToPass.map(code)),
    line("Broken", [
      ...proof.broken.map((test) => code(test.id)),
      ...proof.brokenCommands.map(({ subject }) => code(subject)),
    ]),
    line("Lost or bent", [...proof.lost, ...proof.bent].map(describeFinding)),
    line("Ran on head", [...latest.values()].reverse()),
    line("Hunks that the tests support", hunks("tested", "needed_to_load")),
    line("Hunks that no impacted test notices", hunks("unnoticed")),
    line("Already failing on base", proof.alreadyFailing.map(code)),
    line("Flaky", proof.flaky.map(code)),
    line(
      "Not run",
      proof.notRun.map((note) => plain(note.replace(/\.$/, ""))),
    ),
    `- Tested tree: ${code(proof.head.tree)}. Repeat with ${code(`pullwright verify --base ${proof.base.commit} --head ${proof.head.commit}`)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

const placeOf = ({ path, line }: ProofHunk): string => `${path}:${line}`;

const describeFinding = ({ subject, reason }: ProofFinding): string => `${code(subject)}: ${plain(reason)}`;

function capped(items: readonly string[], limit: number): readonly string[] {
  return items.length > limit ? [...items.slice(0, limit), `and ${items.length - limit} more`] : items;
}

function section(title: string, items: readonly string[]): string {
  return items.length > 0
    ? `### ${title}\n\n${capped(items, REPORT_ITEMS)
        .map((item) => `- ${item}`)
        .join("\n")}`
    : "";
}

function findingSection(title: string, findings: readonly ProofFinding[]): string {
  const details = findings.flatMap(({ detail }) => detail || []).slice(0, DETAILED_ITEMS);
  return [section(title, findings.map(describeFinding)), ...details.map(fenced)].join("\n\n");
}

/** Test names and output are written by the code under test, so they must not become links, mentions or markup. */
function plain(text: string): string {
  return oneLine(printable(text), 700)
    .replace(/[\\`*_[\]<>|~&$]|^[-+=]|(?<=^\d+)[.)]/g, "\\$&")
    .replace(/[@#]|:(?=\/\/)|(?<=www)\./gi, "$&\u200B")
    .replace(/^[#/]/, "\\$&")
    .replace(ESCAPED_SETTING, "`$1`");
}

export function code(text: string): string {
  const line = oneLine(printable(text), 200);
  const ticks = "`".repeat(longestTickRun(line) + 1);
  return line.includes("`") ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

function fenced(text: string): string {
  const body = clipMiddle(printable(text), 4000);
  const fence = "`".repeat(Math.max(3, longestTickRun(body) + 1));
  return `${fence}text\n${body}\n${fence}`;
}

const printable = (text: string): string => stripVTControlCharacters(text).replace(/(?![\n\t])\p{Cc}/gu, " ");

const longestTickRun = (text: string): number => Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
