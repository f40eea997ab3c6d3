import { codeBlock } from "../../../domain/code-block.js";
import { explain, isErrorOfKind } from "../../../domain/errors.js";
import type { Finding } from "../../../domain/review.js";
import { oneLine } from "../../../domain/text.js";
import type { Ticket } from "../../../domain/ticket.js";
import type { ForgePullRequest } from "../../../ports/forge.js";
import type { Handover } from "../../../review/posting/commands.js";
import { literal, paragraphs, prose } from "../../../review/posting/markdown.js";
import type { ReviewedRepository } from "../../reviews/desk.js";
import { mayTrust } from "../../reviews/pull-request.js";
import type { Services } from "../../services.js";
import { submitRun } from "../submit.js";

/** The agent revises a pull request of its own. It never pushes to a person's branch, but opens a pull request on it. */
export function handoverOn(services: Services, reviewed: ReviewedRepository, live: ForgePullRequest): Handover {
  const { store } = services;
  const { place, repo } = reviewed;
  return {
    async fix({ id, finding }, by, key) {
      if (live.state !== "open") return `This pull request is ${live.state}. Open an issue for the finding instead.`;
      if (live.fromFork) return "The agent cannot work on a fork's branch. The finding is left to its author.";
      // A fix takes its settings from the branch that it starts on, and installs that branch with credentials.
      if (!(await mayTrust(reviewed, live))) {
        return "The agent works only on a branch whose author has write access. The finding is left to its author.";
      }
      const ticket = ticketOf(finding, `${live.url} (${id})`);
      const owner = (await store.runs.open(place)).find(({ pullRequest }) => pullRequest?.number === live.number);
      if (owner && owner.pullRequest?.commit === live.headCommit) {
        const signal = { type: "revise", by, text: `${ticket.title}\n\n${ticket.body}` } as const;
        await store.inbox.post(owner.id, { id: `finding:${key}`, signal });
        return "The agent will revise this pull request.";
      }
      try {
        const request = { repo, base: live.branch, forge: place, requestedBy: by };
        const run = await submitRun(services, { ticket, request, again: false });
        if (run.request.dryRun) return "The agent is on trial in this repository, and opens no pull request yet.";
        return `Run \`${run.id}\` has this finding. If it proves a fix, it opens a pull request into ${literal(live.branch)}.`;
      } catch (error) {
        if (!isErrorOfKind(error, "config", "usage", "sandbox")) throw error;
        return `The agent cannot start. ${prose(explain(error))}`;
      }
    },
  };
}

function ticketOf(
  { path, line, snippet, title, problem, impact, howToCheck, test }: Finding,
  reference: string,
): Ticket {
  return {
    source: "pr_review",
    title: oneLine(title, 120),
    body: paragraphs(
      `A review found this in ${path}, at line ${line}. ${problem}`,
      impact,
      `How to check: ${howToCheck}`,
      test && `This test, saved as ${test.path}, fails now and must pass:\n\n${codeBlock(test.content)}`,
    ),
    reference,
    acceptanceCriteria: [],
    allowedPaths: [],
    forbiddenPaths: [],
    location: { path, line, snippet: snippet || undefined },
  };
}
