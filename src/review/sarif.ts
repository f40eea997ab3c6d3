import type { Json } from "../domain/conversation.js";
import { pathToBytes } from "../domain/git-path.js";
import { type Finding, openFindings, type Review, type Severity } from "../domain/review.js";

const LEVELS: Readonly<Record<Severity, string>> = { critical: "error", high: "error", medium: "warning", low: "note" };

/** SARIF 2.1.0. It lists earlier findings that are still open too, since a reader takes what is absent for fixed. */
export function sarifOf(review: Review): Json {
  const findings = openFindings(review);
  const rules = [...new Set(findings.map(({ category }) => category))].map((id) => ({
    id,
    shortDescription: { text: id.replace("_", " ") },
  }));
  const failed = review.status === "failed";
  const notifications = [
    ...(failed ? [{ level: "error", message: messageOf(review.summary) }] : []),
    ...review.notes.map((note) => ({ level: "warning", message: messageOf(note) })),
  ];
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Pullwright", rules } },
        invocations: [{ executionSuccessful: !failed, toolExecutionNotifications: notifications }],
        results: findings.map(resultOf),
      },
    ],
  };
}

/** In a message, square brackets would make a link. */
const messageOf = (text: string) => ({ text: text.replace(/[[\]]/g, "\\$&") });

function uriOf(path: string): string {
  const encoded = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  return pathToBytes(path)
    .toString("latin1")
    .replace(/[^\w./~-]/g, encoded);
}

function resultOf(finding: Finding): Json {
  const { fingerprint, path, line, endLine, category, severity, evidence, advisory, suggestion } = finding;
  const artifactLocation = { uri: uriOf(path) };
  const replacement = suggestion && {
    // From the start of the first line to the start of the one after the last.
    deletedRegion: { startLine: suggestion.line, startColumn: 1, endLine: suggestion.endLine + 1, endColumn: 1 },
    insertedContent: { text: suggestion.replacement && `${suggestion.replacement}\n` },
  };
  return {
    ruleId: category,
    level: LEVELS[severity],
    message: messageOf(
      [finding.title, finding.problem, finding.impact, `To check: ${finding.howToCheck}`].join("\n\n"),
    ),
    locations: [{ physicalLocation: { artifactLocation, region: { startLine: line, endLine } } }],
    partialFingerprints: { "pullwright/v1": fingerprint },
    fixes: replacement && [
      {
        description: { text: suggestion.tested ? "Tested" : "Not tested" },
        artifactChanges: [{ artifactLocation, replacements: [replacement] }],
      },
    ],
    properties: { severity, evidence, advisory },
  };
}
