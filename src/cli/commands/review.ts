import { writeFile } from "node:fs/promises";
import { localReviewOrder } from "../../app/reviews/local.js";
import { startReview } from "../../app/reviews/start.js";
import type { RunRecord } from "../../app/runs/run-record.js";
import { explain, PullwrightError } from "../../domain/errors.js";
import { openFindings, type Review, type Severity, unfinishedReview } from "../../domain/review.js";
import { plural } from "../../domain/text.js";
import { shownFindings } from "../../review/findings/rank.js";
import { reviewMarkdown } from "../../review/posting/summary-text.js";
import { sarifOf } from "../../review/sarif.js";
import { type DriveOptions, driveToRest } from "../follow-run.js";
import { invoke } from "../invocation.js";
import { printOutcome } from "../run-output.js";
import { printable, printJson } from "../terminal.js";

export interface ReviewOptions extends DriveOptions {
  readonly repo?: string;
  readonly base?: string;
  readonly head?: string;
  readonly untrusted?: boolean;
  readonly runUntrusted?: boolean;
  readonly failOn?: Severity;
  readonly markdownFile?: string;
  readonly sarif?: string;
  readonly again?: boolean;
  readonly post?: boolean;
}

export function reviewChange(url: string | undefined, options: ReviewOptions): Promise<void> {
  const { repo = ".", base, head, model, budget: budgetUsd, untrusted, runUntrusted, again = false } = options;
  refuseMixedCall(url, options);
  return invoke(options, async (invocation) => {
    const { services, user: requestedBy } = invocation;
    const trust = {
      trust: untrusted ? "untrusted" : "trusted",
      execute: !untrusted || runUntrusted === true,
    } as const;
    const wishes = { model, budgetUsd, requestedBy, again };
    const order = await (url === undefined
      ? localReviewOrder(services, { ...wishes, ...trust, repo, base, head })
      : (await import("../../app/reviews/pull-request.js")).pullRequestOrder(services, url, {
          ...wishes,
          untrusted,
          runUntrusted,
          post: options.post,
        }));

    const { run, created } = await startReview(services, order);
    const known =
      run.status === "active" || run.finalStatus === "blocked" ? "resuming it" : "add --again for a new one";
    const introduction = created
      ? `Review ${run.id}: ${printable(run.ticket.title)}`
      : `This change has review ${run.id}; ${known}.`;
    process.stderr.write(`${introduction}\n`);
    if (run.finalStatus === "blocked")
      await (await import("../../app/runs/steer-run.js")).retryRun(services, run, requestedBy);
    const record = await driveToRest(invocation, run, options);
    const posted =
      options.post && (await (await import("../../app/reviews/desk.js")).postReview(services, run.id, requestedBy));
    if (posted) process.stderr.write(`The review is posted on ${printable(posted)}\n`);
    await report(record, order.request.review.headCommit, options);
  });
}

function refuseMixedCall(url: string | undefined, { repo, base, head, post }: ReviewOptions): void {
  if (url === undefined && post) {
    throw new PullwrightError("usage", "--post needs a pull request.", "Give its URL.");
  }
  if (url !== undefined && (repo ?? base ?? head) !== undefined) {
    const cure = "Leave out --repo, --base and --head, or the URL.";
    throw new PullwrightError("usage", "A pull request names its own repository, base and head.", cure);
  }
}

async function report(record: RunRecord, head: string, options: ReviewOptions): Promise<void> {
  const review = outcomeOf(record, head);
  if (options.sarif) await save(options.sarif, JSON.stringify(sarifOf(review), null, 2));
  if (options.markdownFile) await save(options.markdownFile, reviewMarkdown(review));
  if (options.json) printJson({ ...review, runId: record.runId, costUsd: record.costUsd });
  else printOutcome(record, options);
  const faults = options.failOn ? shownFindings(openFindings(review), options.failOn).length : 0;
  if (faults > 0) process.stderr.write(`--fail-on ${options.failOn} is met by ${plural(faults, "finding")}.\n`);
  process.exitCode = review.status === "failed" || faults > 0 ? 1 : 0;
}

/** A run that was cancelled has failed too. */
function outcomeOf({ review, finalStatus, reason, baseCommit }: RunRecord, head: string): Review {
  if (review && finalStatus === "ready_for_review") return review;
  return unfinishedReview(reason, { base: baseCommit ?? "", head, ...review });
}

async function save(file: string, text: string): Promise<void> {
  try {
    await writeFile(file, `${text}\n`);
  } catch (error) {
    const cure = "Name a file in a writable folder. The review is stored, so the repeat costs nothing.";
    throw new PullwrightError("usage", `The review cannot be written to ${file}: ${explain(error)}`, cure);
  }
}
