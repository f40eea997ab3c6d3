import type { DiffEntry } from "../domain/change.js";
import type { Proof } from "../domain/proof.js";
import type { Run } from "../domain/run.js";
import { oneLine, plural } from "../domain/text.js";
import { evidenceMarkdown } from "../proof/markdown.js";
import { layOut, type Sections } from "./publishing/template.js";

const SHOWN_FILES = 8;
const SHOWN_RISKS = 6;

export interface ChangeFacts {
  readonly run: Run;
  readonly change: { readonly summary: string; readonly risks: readonly string[] };
  readonly cause?: string;
  /** The titles of the commits that followed the first. */
  readonly revisions: readonly string[];
  /** The repository's pull request template. */
  readonly template?: string;
  readonly files: readonly DiffEntry[];
  readonly proof: Proof;
  readonly model: string;
  /** Who let a flagged change through. */
  readonly approvedBy?: string;
  /** None of these is left out, however many the agent names. */
  readonly policyRisks: readonly string[];
  /** Lines of Markdown on what else the harness ran. */
  readonly moreEvidence?: readonly string[];
  /** Tests that were flaky on the base passed every rerun on this change. */
  readonly shownByReruns?: boolean;
}

/** The pull request's text. Cause and change are the model's words; the evidence is the harness's alone. */
export function describeChange(facts: ChangeFacts): string {
  const { title, reference } = facts.run.ticket;
  return [
    banner(facts),
    `Ticket: ${prose(title, 160)}${reference ? ` (${prose(reference, 200)})` : ""}`,
    layOut(sectionsOf(facts), facts.template),
    `---\n${provenance(facts)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function provenance({ run, model }: ChangeFacts): string {
  if (run.request.campaign && model === "none")
    return `Made by a codemod, with no model, in Pullwright's run ${run.id}. The harness ran what Evidence reports.`;
  return (
    `Written by Pullwright with ${model} in run ${run.id}, for $${run.costUsd.toFixed(2)}. ` +
    "Cause and Change are the model's account; the harness ran what Evidence reports."
  );
}

/** What a reviewer needs most comes first, for a forge that holds only the start of a description. */
export function digestOf(facts: ChangeFacts): string {
  const { Evidence, Risks, Change, Cause } = sectionsOf(facts);
  return [banner(facts), layOut({ Evidence, Risks, Change, Cause })].filter(Boolean).join("\n\n");
}

function sectionsOf(facts: ChangeFacts): Sections {
  const { change, cause, files, proof } = facts;
  const { campaign } = facts.run.request;
  const risks = [
    ...facts.policyRisks.map((risk) => prose(risk, 600)),
    ...risksOf(change.risks, proof)
      .slice(0, SHOWN_RISKS)
      .map((risk) => prose(risk, 240)),
  ];
  const revised = facts.revisions.length > 0 ? `\n\nRevised: ${prose(facts.revisions.join("; "), 500)}` : "";
  return {
    Cause: prose(cause ?? (campaign ? `The campaign ${campaign.name} asks for it.` : "The agent gave none."), 700),
    Change: `${prose(change.summary, 900)}${revised}\n\n${fileList(files)}`,
    Evidence: [evidenceMarkdown(proof).trim(), ...(facts.moreEvidence ?? [])].join("\n"),
    Risks: risks.map((risk) => `- ${risk}`).join("\n") || "None that the agent, policy or the proof found.",
  };
}

/** What the proof leaves open, then what the agent itself named. */
export function risksOf(named: readonly string[], proof: Proof | undefined): string[] {
  if (!proof) return [...named];
  return [
    ...(proof.verdict === "checked" ? ["No test tells this change from its base."] : []),
    ...(proof.verdict === "flagged" || proof.verdict === "inconclusive" ? [proof.reason] : []),
    ...(proof.flaky.length > 0 ? [`${plural(proof.flaky.length, "test")} passed only some of the time.`] : []),
    ...named,
  ];
}

function banner({ run, proof, shownByReruns, approvedBy = "a person" }: ChangeFacts): string | undefined {
  if (proof.verdict === "checked" && shownByReruns)
    return "> **Shown by reruns.** One run cannot prove this change, but what was flaky without it passed every rerun.";
  if (proof.verdict === "checked") return "> **Unproven.** Nothing broke, but no test fails without this change.";
  if (proof.verdict === "inconclusive")
    return "> **Unproven draft.** No test could be run, so nothing is known to work.";
  if (proof.verdict !== "flagged")
    return run.request.draft
      ? "> **Draft.** Admission was waived, so it is unproven that this is what the ticket wants."
      : undefined;
  return `> **Flagged.** A test was lost or bent. Published on the approval of ${prose(approvedBy, 80)}.`;
}

/**
 * One paragraph that cannot start a section, a fence or a tag, and so cannot pose as the harness's evidence. A name
 * such as `__init__` keeps its underscores, which Markdown would take for bold.
 */
export function prose(text: string, length: number): string {
  return oneLine(text, length)
    .replace(/(?<!`)`[^`]+`(?!`)|[\\`<[]|_(?=_)|(?<=_)_/g, (match) => (match.length > 1 ? match : `\\${match}`))
    .replace(/^[#>~=|+*_-]/, "\\$&");
}

function fileList(files: readonly DiffEntry[]): string {
  const lines = files.slice(0, SHOWN_FILES).map(({ path, status, binary, addedLines, removedLines }) => {
    const size = binary ? "binary" : `+${addedLines} −${removedLines}`;
    return `- ${prose(`\`${path}\``, 200)} (${status === "modified" ? "" : `${status}, `}${size})`;
  });
  if (files.length > SHOWN_FILES) lines.push(`- and ${plural(files.length - SHOWN_FILES, "more file")}`);
  return lines.join("\n");
}
