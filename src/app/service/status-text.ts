import { inert } from "../../domain/inert.js";
import type { Stage } from "../../domain/run.js";
import { clipMiddle, oneLine } from "../../domain/text.js";
import type { Phase, Standing } from "./standing.js";

const LONGEST_REASON = 3000;
const MOST_ITEMS = 10;

const HEADLINES: Readonly<Record<Phase, string>> = {
  queued: "Pullwright has queued this ticket.",
  working: "Pullwright is working on this ticket.",
  deferred: "Pullwright is waiting for another run.",
  outage: "Pullwright is waiting for a service that it depends on, and will go on by itself.",
  needs_approval: "Pullwright needs an approval.",
  needs_answer: "Pullwright needs a person.",
  blocked: "Pullwright is blocked.",
  draft: "Pullwright has opened a draft pull request.",
  ready: "The pull request is ready for review.",
  merged: "The pull request was merged.",
  stopped: "Pullwright has stopped.",
};

const ACTIVITIES: Readonly<Record<Stage, string>> = {
  admit: "It is reading the ticket.",
  prepare: "It is setting up the project.",
  work: "It is changing the code.",
  prove: "It is proving the change.",
  find: "It is reading the change.",
  verify: "It is verifying what it found.",
  publish: "It is publishing the change.",
  follow: "It is looking after the pull request.",
};

/** The status comment. `redact` comes first, since cutting or defusing a text could hide a secret from it. */
export function statusText(
  standing: Standing | undefined,
  notice: string | undefined,
  redact: (text: string) => string,
): string {
  const safe = (text: string): string => inert(clipMiddle(redact(text), LONGEST_REASON));
  if (!standing) return `**Pullwright has not started.**\n\n${safe(notice ?? "")}`;
  const { run, phase, pullRequest, handBack } = standing;
  const list = (title: string, items: readonly string[] = []): string | undefined => {
    const lines = items.slice(0, MOST_ITEMS).map((item) => `- ${inert(oneLine(redact(item), 1000))}`);
    return phase !== "outage" && lines.length > 0 ? `${title}\n\n${lines.join("\n")}` : undefined;
  };
  const paragraphs = [
    `**${HEADLINES[phase]}**`,
    pullRequest?.url && `Pull request: ${redact(pullRequest.url)}`,
    notice && safe(notice),
    phase === "working" && ACTIVITIES[run.stage],
    // Quoted, so that an open code fence in it cannot swallow the rest.
    phase !== "outage" && run.reason && safe(run.reason).replace(/^/gm, "> "),
    list("Questions:", handBack?.questions),
    list("What was tried:", handBack?.tried),
    nextStep(standing),
    `Run \`${run.id}\``,
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}

const moreBudget = (runId: string): string =>
  `An operator can give it more money with \`pullwright runs resume ${runId} --budget USD --server URL\`. After raising a setting, comment \`/pullwright retry\`.`;

function nextStep({ run, phase, handBack }: Standing): string | undefined {
  const command = (comment: string, cli: string): string =>
    run.request.served ? `comment \`/pullwright ${comment}\`` : `run \`pullwright runs ${cli} ${run.id}\``;
  const retry = command("retry", "resume");
  switch (phase) {
    case "needs_approval":
      return `To let it go on, ${command("approve", "approve")}. To stop it, ${command("cancel", "cancel")}.`;
    case "needs_answer":
      if (handBack?.cause === "budget" && run.request.served) return moreBudget(run.id);
      if (run.status !== "ended" && !handBack?.questions.length) return undefined;
      return run.request.served
        ? `Answer in a comment here, and it goes on. To try again as it is, ${retry}.`
        : `To go on, ${retry}.`;
    case "deferred":
      return `It goes on once that run has ended, as when its pull request is merged. To go on now, ${retry}.`;
    case "blocked":
      return `Once that is mended, ${retry}.`;
    case "stopped":
      return run.request.served ? "To start anew, give the open ticket its label or assignment again." : undefined;
    default:
      return undefined;
  }
}
