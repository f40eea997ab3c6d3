import type { Proof, ProofFinding, Verdict } from "../../domain/proof.js";
import { CHECK_TITLES } from "../../domain/proof-words.js";
import { clipMiddle, oneLine } from "../../domain/text.js";
import { indent, printable, type Style } from "../terminal.js";

const SHOWN_ITEMS = 10;

const VERDICT_COLOURS: Readonly<Record<Verdict, keyof Style>> = {
  proven: "green",
  checked: "cyan",
  flagged: "yellow",
  failed: "red",
  inconclusive: "yellow",
};

/** The verdict and the five checks. */
export function proofView(proof: Proof, style: Style): string {
  const marks = { passed: style.green("✓"), failed: style.red("✗"), not_run: style.dim("-") };
  return [
    `${style.bold(style[VERDICT_COLOURS[proof.verdict]](proof.verdict))}  ${printable(proof.reason)}`,
    ...proof.checks.map(
      ({ name, outcome, summary }) => `  ${marks[outcome]} ${CHECK_TITLES[name].padEnd(28)}${printable(summary)}`,
    ),
  ].join("\n");
}

/** The verdict with everything that it rests on. */
export function fullProofView(proof: Proof, style: Style): string {
  const list = (title: string, items: readonly string[]): string[] => {
    const more = items.length > SHOWN_ITEMS ? [`and ${items.length - SHOWN_ITEMS} more; --json lists all`] : [];
    const lines = [...items.slice(0, SHOWN_ITEMS), ...more].map((item) => indent(printable(item)));
    return lines.length === 0 ? [] : [[style.bold(title), ...lines].join("\n")];
  };
  const broken = proof.broken.map(({ id, failure }) => `${id}\n  ${oneLine(failure?.message ?? "", 200)}`.trim());
  const unnoticed = proof.hunks.filter(({ support }) => support === "unnoticed");
  return [
    proofView(proof, style),
    ...list("Fail before, pass after", proof.failToPass),
    ...list("Broken", [...broken, ...proof.brokenCommands.map(finding)]),
    ...list("Lost", proof.lost.map(finding)),
    ...list("Bent", proof.bent.map(finding)),
    ...list("Blockers", proof.blockers.map(finding)),
    ...list("Prove nothing", proof.provesNothing.map(finding)),
    ...list(
      "Hunks that no test notices",
      unnoticed.map(({ path, line }) => `${path}:${line}`),
    ),
    ...list("Flaky", proof.flaky),
    ...list("Already failing on base", proof.alreadyFailing),
    ...list("Not run", proof.notRun),
    ...list(
      "Ran on head",
      proof.verification.map(({ command, summary }) => `${oneLine(command, 100)}: ${summary}`),
    ),
    [
      `${style.dim("Base  ")}  ${proof.base.commit.slice(0, 12)}, tree ${proof.base.tree}`,
      `${style.dim("Head  ")}  ${proof.head.commit.slice(0, 12)}, tree ${proof.head.tree}`,
      `${style.dim("Repeat")}  ${printable(proof.repeat)}`,
    ].join("\n"),
  ].join("\n\n");
}

function finding({ subject, reason, detail }: ProofFinding): string {
  return `${subject}: ${reason}${detail ? `\n${indent(clipMiddle(detail.trim(), 1500))}` : ""}`;
}
