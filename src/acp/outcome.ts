import type { RunRecord } from "../app/runs/run-record.js";

const list = (title: string, items: readonly string[] = []): string[] =>
  items.length > 0 ? [`${title}:\n\n${items.map((item) => `- ${item}`).join("\n")}`] : [];

/** How a run has come to rest, and what the person can do next, in Markdown. */
export function outcomeOf(record: RunRecord): string {
  const { runId, status, finalStatus, reason, handBack, pullRequest, costUsd } = record;
  const footer = `Run \`${runId}\` has cost $${costUsd.toFixed(2)}.`;
  if (status === "waiting") {
    return `The run waits for approval. Say what to do instead, or send /resume to be asked again. ${footer}`;
  }
  if (finalStatus === "ready_for_review" && pullRequest) {
    const where = `It is on the branch \`${pullRequest.branch}\`. Your files are as they were. ${footer}`;
    return [`# ${pullRequest.title}`, pullRequest.body, where].join("\n\n");
  }
  if (finalStatus === "abandoned") return `${reason} \`pullwright runs diff ${runId}\` shows its work so far.`;
  if (finalStatus === "blocked") return `**Blocked.** ${reason}\n\nMend that, then send /resume. ${footer}`;
  return [
    `**Handed back.** ${reason}`,
    ...list("Tried", handBack?.tried),
    ...list("To decide", handBack?.questions),
    `Your next message answers it. ${footer}`,
  ].join("\n\n");
}
