import { codeBlock } from "../domain/code-block.js";
import { inert } from "../domain/inert.js";
import type { HandBack } from "../domain/run.js";
import { clipMiddle, oneLine, shellQuote } from "../domain/text.js";
import type { Campaign } from "../ports/campaigns.js";
import type { Standing } from "./standing.js";

const MOST_OWNERS = 20;
const HANDLE = /^@[\w.-]+(?:\/[\w.-]+)*$/;

/** The issue that hands a repository to its owners. They alone are mentioned; all other text is inert. */
export function escalationIssue(
  { file }: Campaign,
  { member, run, status }: Standing,
  owners: readonly string[],
  handBack: HandBack | undefined,
): { title: string; body: string } {
  const named = owners.slice(0, MOST_OWNERS).map((owner) => (HANDLE.test(owner) ? owner : inert(oneLine(owner, 100))));
  const list = (title: string, items: readonly string[] = []): string[] =>
    items.length > 0
      ? [
          `## ${title}`,
          items
            .slice(0, 10)
            .map((item) => `- ${oneLine(item, 300)}`)
            .join("\n"),
        ]
      : [];
  const next =
    status === "needs_approval"
      ? `runs approve ${member.runId}`
      : `campaign retry ${file.name} ${shellQuote(member.repo)}`;
  const text = [
    `The campaign ${file.name} needs a person in this repository.`,
    "## Why it stopped",
    codeBlock(clipMiddle(run?.reason ?? "", 3000)),
    ...list("Tried", handBack?.tried),
    ...list("Open questions", handBack?.questions),
    ...(run?.pullRequest?.url ? [`Its pull request is ${run.pullRequest.url}`] : []),
    "## The change that is wanted",
    clipMiddle(file.instructions ?? file.title, 3000),
    `\`pullwright runs diff ${member.runId}\` prints the work so far, and \`pullwright ${next}\` goes on.`,
  ].join("\n\n");
  return {
    title: inert(oneLine(`Help needed: ${file.title}`, 200)),
    body: [named.join(" "), inert(text)].filter(Boolean).join("\n\n"),
  };
}
