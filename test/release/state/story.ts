import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Launch, launch, pullwright } from "../../support/command-line.js";
import type { AnthropicRequest } from "../../support/fake-anthropic.js";
import { writeFiles } from "../../support/folders.js";
import type { Gitea } from "../../support/gitea.js";
import { createRepository } from "../../support/repositories.js";
import { call, FINISH, FIXED_SOURCE, following, TICKET } from "../../support/scripted-fix.js";
import { BUGGY_CHANGE, confirm, openingOf, reviewing, SHOP } from "../../support/scripted-review.js";
import { startServe } from "../../support/served.js";
import { SHELL_FIX, SHELL_PROJECT } from "../../support/shell-project.js";
import { LIFE_SCRIPT, liveThrough } from "../../support/ticket-life.js";
import type { Answers, Question } from "./answers.js";
import { STAGE } from "./stage.js";

export const WEBHOOK_SECRET = "a-made-up-webhook-secret";

export const REPOSITORY_SETTINGS = `project:
  test: sh run-tests.sh
proof:
  hunkSeconds: 60
budget:
  steps: 50
policy:
  forbiddenPaths: [vendor/**]
  commands:
    ask: [date]
`;

const operatorSettings = (forgeUrl: string) => `models:
  strong: [anthropic/claude-sonnet-5-6]
budget:
  usd: 5
follow:
  overlapHours: 0
  lookSeconds: 2
review:
  automatic: true
service:
  pollSeconds: 2
forges:
  work:
    kind: gitea
    url: ${forgeUrl}
    repositories: [acme/shop]
    webhookSecretVariable: WEBHOOK_SECRET
rollout:
  shop:
    repositories: [acme/shop]
    mode: canary
    percent: 50
    settings:
      budget: { proofAttempts: 2 }
`;

const CAMPAIGN = `name: new-name
title: Call the shop by its new name
repositories: [shop, site]
check: "! git grep -n Oldshop -- src"
codemod: sed -i s/Oldshop/Newshop/ src/name.js
budget: { usd: 10, usdPerRepository: 2 }
`;

const PROJECT = {
  ...SHELL_PROJECT,
  ".pullwright.yml": REPOSITORY_SETTINGS,
  "src/price.js": SHOP["src/price.js"],
  "src/name.js": 'export const name = "Oldshop";\n',
};
const TICKETS = {
  proven: TICKET,
  handedBack: `${TICKET} The totals are odd too.`,
  waiting: `${TICKET} It began on a certain date.`,
  interrupted: `${TICKET} There is no hurry.`,
};
const EDITS = SHELL_FIX.slice(0, 3);

/** The model of the whole story. Both unfinished runs stop after their edits, so `finish` is all that they lack. */
export const MODEL_SCRIPT = reviewing({
  verify: [confirm({ test: { path: "test/boundary.test.js", content: "grep -q 'total >= 100' src/price.js\n" } })],
  other(request: AnthropicRequest) {
    const isFor = (ticket: string) => openingOf(request).includes(ticket.slice(TICKET.length + 1));
    if (isFor(TICKETS.handedBack))
      return { calls: [call("hand_back", { reason: "It names no total.", questions: ["Which total is odd?"] })] };
    if (isFor(TICKETS.waiting)) return following([...EDITS, call("run", { command: "date" }), FINISH])(request);
    if (isFor(TICKETS.interrupted) && request.turn === EDITS.length) return { fault: "stall" };
    return LIFE_SCRIPT(request);
  },
});

async function until(what: string, check: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 300_000; !(await check()); await sleep(500)) {
    assert(Date.now() < deadline, `Gave up waiting for ${what}.`);
  }
}

async function json(stage: Launch, exitCode: number, ...args: string[]) {
  const ending = await pullwright([...args, "--json"], stage);
  assert.equal(ending.code, exitCode, `${args.join(" ")}:\n${ending.stdout}\n${ending.stderr}`);
  return ending.json;
}

/** Uses the product as a team would. Gives what to ask of the state that this leaves. */
export async function playStory(gitea: Gitea, stage: Launch, requests: readonly AnthropicRequest[]) {
  writeFiles(STAGE, { "home/config.yml": operatorSettings(gitea.url), "campaign.yml": CAMPAIGN });
  const { git, commit } = createRepository(PROJECT, { folder: join(STAGE, "shop") });
  createRepository(SHELL_PROJECT, { folder: join(STAGE, "site") });
  git("switch", "--quiet", "--create", "topic");
  commit(BUGGY_CHANGE, "Add a shipping fee");
  git("switch", "--quiet", "--create", "mended", "main");
  commit({ "src/add.js": FIXED_SOURCE, "test/plus.test.js": "grep -q '+ b' src/add.js\n" }, `Fix add\n\n${TICKET}`);
  git("switch", "--quiet", "main");

  await serveTeam(gitea, stage);

  const run = (ticket: string) => ["run", ticket, "--repo", "shop"];
  const proven = await json(stage, 0, ...run(TICKETS.proven));
  const handedBack = await json(stage, 1, ...run(TICKETS.handedBack));
  await json(stage, 1, "runs", "revise", handedBack.runId, "I cannot say which.");
  const waiting = await json(stage, 1, ...run(TICKETS.waiting));
  assert.deepEqual([proven.proof.verdict, waiting.status], ["proven", "waiting"]);
  const asked = requests.length;
  const cutShort = launch(run(TICKETS.interrupted), stage);
  await until("the edits", () => requests.length > asked + EDITS.length);
  cutShort.child.kill("SIGINT");
  assert.equal((await cutShort.ended).code, 130);
  const [interrupted] = await json(stage, 0, "runs", "list");

  const review = ["review", "--repo", "shop", "--base", "main", "--head", "topic"];
  assert.equal((await json(stage, 0, ...review)).findings[0].evidence, "reproduced");
  await json(stage, 0, "campaign", "run", "campaign.yml");
  await json(stage, 0, "eval", "mine", "--repo", "shop", "--rev", "mended");
  const baseline = await json(stage, 0, "eval", "run", "tasks.json");
  const { attempts } = await json(stage, 0, "eval", "run", "tasks.json", "--again");
  await json(stage, 0, "eval", "judge", "--run", attempts[0].runId, "--verdict", "edit", "--reason", "A thin test.");

  const documents = [
    ["audit", "check"],
    ["runs", "list"],
    ["runs", "show", waiting.runId],
    ["runs", "diff", proven.runId],
    ["runs", "diff", interrupted.runId],
    ["suppressions", "list"],
    ["campaign", "list"],
    ["campaign", "show", "new-name", "--diffs"],
    ["eval", "list"],
    ["eval", "report"],
    ["eval", "compare", baseline.evaluation.id],
    ["eval", "judge"],
    ["rollout", "status"],
  ];
  const questions: Question[] = [
    ...documents.map((args) => ({ args: [...args, "--json"] })),
    { args: ["audit", "export"] },
    { args: ["audit", "export", "--format", "csv", "--run", proven.runId] },
    ...["runs", "findings"].map((list) => ({ route: `/api/v1/${list}` })),
    // Work that is asked for again must be found, and not done anew.
    { args: [...run(TICKETS.proven), "--json"] },
    { args: [...run(TICKETS.handedBack), "--json"] },
    { args: [...review, "--sarif", "review.sarif", "--json"], file: "review.sarif" },
    { args: ["eval", "run", "tasks.json", "--predictions", "predictions.jsonl", "--json"], file: "predictions.jsonl" },
  ];
  const unfinished: Answers["unfinished"] = { waiting: waiting.runId, interrupted: interrupted.runId };
  return { questions, unfinished };
}

/** A dismissed finding, a ticket whose pull request is still open, and one from its label to its merge. */
async function serveTeam(gitea: Gitea, stage: Launch): Promise<void> {
  const repository = await gitea.createRepository(PROJECT, { name: "shop" });
  const served = await startServe(stage);
  try {
    await repository.addWebhook(served.webhooks.work ?? "", WEBHOOK_SECRET);
    await until("the service", () => served.output.stderr.includes("Reviews are on"));
    await repository.commit("topic", BUGGY_CHANGE, "Add a shipping fee");
    const change = { title: "Add a shipping fee", base: "main", head: "topic" };
    const { number } = await repository.api<{ number: number }>("writer", "POST", "/pulls", change);
    const says = (text: string) =>
      until(text, async () => (await repository.comments(number)).some(({ body }) => body.includes(text)));
    const api = async (path: string) => (await fetch(`${served.url}/api/v1${path}`)).json();
    await says("1 open finding");
    const { findings } = (await api("/findings")) as { findings: { id: string }[] };
    await repository.comment(number, `/pullwright dismiss ${findings[0]?.id} That boundary is meant.`, "reviewer");
    await says("Dismissed by reviewer");

    const open = await repository.openIssue({ title: "add gives -1", body: TICKET });
    await repository.label(open.number);
    await until("a pull request", async () => (await repository.pullRequests()).length === 2);
    await liveThrough(repository, () => json(stage, 0, "runs", "list"));
  } finally {
    await served.stop();
  }
}
