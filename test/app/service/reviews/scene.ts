import { expect, onTestFinished, vi } from "vitest";
import { composeServices } from "../../../../src/app/compose/compose.js";
import { briefReview } from "../../../../src/app/reviews/briefing.js";
import { reviewErrands } from "../../../../src/app/service/reviews/errands.js";
import { installationSettings, resolveSettings } from "../../../../src/config/settings-files.js";
import type { Finding, Review } from "../../../../src/domain/review.js";
import { gitlabReviewStage } from "../../../forges/gitlab/review-stage.js";
import { commitOn, file, open } from "../../../git/support.js";
import { startFakeAnthropic } from "../../../support/fake-anthropic.js";
import { type Files, temporaryFolder, writeFiles } from "../../../support/folders.js";
import { hostedGitlab } from "../../../support/hosted-forges.js";
import { following } from "../../../support/scripted-fix.js";
import { ended, SILENT, scriptedDrive } from "../../../support/scripted-workflow.js";
import { SHELL_FIX } from "../../../support/shell-project.js";

export const MODEL = { strong: ["anthropic/claude-sonnet-5-6"] };

/** Waits as long as a whole review may take on a busy machine. */
export const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 300_000, interval: 500 });

/** Forty numbered lines, of which those in `changed` have another text. */
export const numbered = (changed: Record<number, string> = {}) =>
  Array.from({ length: 40 }, (_, index) => `${changed[index + 1] ?? `line ${index + 1}`}\n`).join("");

export const findingAt = (line: number, more: Partial<Finding> = {}): Finding => ({
  ...{ fingerprint: `f${line}`, path: "code.txt", line, endLine: line, snippet: `bug ${line}` },
  ...{ category: "correctness", severity: "high", advisory: true, evidence: "reasoned" },
  ...{ title: `A bug on line ${line}`, problem: "It is off.", impact: "Totals are wrong.", howToCheck: "Add them." },
  ...more,
});

export async function servicesFor(settings: object, variables: Record<string, string>) {
  const home = temporaryFolder();
  writeFiles(home, { "config.yml": JSON.stringify(settings) });
  const services = await composeServices({ variables: { ...process.env, ...variables, PULLWRIGHT_HOME: home } });
  onTestFinished(() => services.close());
  return services;
}

/** Commits straight into the repository behind a fake forge. The branch starts from `from`, or goes on. */
export async function pusherTo(bare: string, setBranch: (name: string, commit: string) => unknown) {
  const source = await open(bare);
  return async (branch: string, files: Record<string, string>, from?: string) => {
    const expected = await source.branchTip(branch);
    const { commit: parent } = await source.pin(from ?? expected ?? "main");
    const changes = Object.entries(files).map(([path, text]) => file(path, text));
    const commit = await commitOn(source, parent, changes);
    expect(await source.push({ branch, commit, expected })).toEqual({ ok: true });
    setBranch(branch, commit);
    return commit;
  };
}

/** A fake GitLab over real git, whose jobs the test runs by hand, and whose reviews end as the test says. */
export async function deskScene({ review = {}, files = {} }: { review?: object; files?: Files } = {}) {
  const hosted = await hostedGitlab({ "code.txt": numbered(), ...files });
  const stage = gitlabReviewStage(hosted.stage);
  const { project, path } = stage;
  const answers: string[] = [];
  const model = await startFakeAnthropic((request) =>
    request.body.tools?.length ? following(SHELL_FIX)(request) : { text: answers.shift() ?? "NO_ANSWER" },
  );
  onTestFinished(() => model.close());
  const settings = { forges: { work: hosted.forge }, models: MODEL, review: { automatic: true, ...review } };
  const commitTo = await pusherTo(hosted.bare, (name, commit) => project.branches.set(name, commit));
  const branches = new Map<number, string>();
  const notes = (number: number) => project.find("merge_request", number)?.notes ?? [];

  async function push(number: number, files: Record<string, string>, from?: string) {
    const commit = await commitTo(branches.get(number) ?? "", files, from);
    hosted.git("update-ref", `refs/merge-requests/${number}/head`, commit);
    return commit;
  }

  async function propose(files: Record<string, string>, ...[by = "writer", more]: Proposer) {
    const branch = `topic-${branches.size + 1}`;
    const number = stage.propose(by, branch, more);
    branches.set(number, branch);
    await push(number, files);
    return number;
  }

  /** Another state folder, on the same forge. */
  async function install() {
    const services = await servicesFor(settings, { ...hosted.variables, ...model.variables });
    const { store, operator } = services;
    const errands = reviewErrands(services, installationSettings(operator), "work");
    const look = (number: number) => errands.look(`${path}!${number}`);
    const runs = async () => (await store.runs.list({ limit: 50 })).filter(({ kind }) => kind === "review");

    /** Ends the pull request's latest review with this result, and gives what it was told. */
    async function finish(number: number, result: Partial<Review> = {}) {
      const run = (await runs()).find(({ request }) => request.review?.pullRequest?.number === number);
      if (run?.status !== "active" || !run.request.review) return expect.unreachable("No review is under way.");
      const { headCommit: head, since = null } = run.request.review;
      const briefing = await briefReview(services, run, resolveSettings({ operator }));
      const nothing = { findings: [], risks: [], split: [], leftOut: [], notes: [], proof: null };
      const earlier = briefing.open.map((finding) => ({ finding, state: "open", reason: "" }) as const);
      const place = { base: hosted.git("merge-base", "main", head), head, since };
      const review: Review = { status: "reviewed", summary: "It adds.", ...nothing, earlier, ...place, ...result };
      const ending = ended(review.status === "failed" ? "blocked" : "ready_for_review");
      const events = [{ type: "review_briefed", briefing }, { type: "review_completed", review }, ending] as const;
      await scriptedDrive(store, { work: () => events })(run.id, { observer: SILENT, signal: AbortSignal.any([]) });
      return briefing;
    }

    async function reviewed(number: number, result: Partial<Review> = {}) {
      await look(number);
      const briefing = await finish(number, result);
      await look(number);
      return briefing;
    }
    return { services, store, errands, look, runs, finish, reviewed };
  }

  return {
    ...(await install()),
    ...{ hosted, stage, project, model, answers, install, push, propose, notes },
    say: stage.commentOnPullRequest,
    summaries: (number: number) =>
      notes(number).flatMap(({ body }) => (body.includes("pullwright:review-summary") ? body : [])),
  };
}

type Proposer = [by?: "writer" | "outsider", more?: { body?: string; inFork?: boolean }];
