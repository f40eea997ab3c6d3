import { setTimeout as sleep } from "node:timers/promises";
import type { RunRecord } from "../../src/app/runs/run-record.js";
import type { GiteaRepository } from "./gitea.js";
import { call, following, TICKET } from "./scripted-fix.js";
import { SHELL_FIX } from "./shell-project.js";

const comment = (text: string) => [
  call("edit_file", { path: "src/add.js", old: "export", new: `// ${text}\nexport` }),
  call("finish", { title: text, summary: "Explained in a comment." }),
];

/** Fixes the bug, then repairs CI, then answers a review. It keeps no state, so it survives any restart. */
export const LIFE_SCRIPT = following([...SHELL_FIX, ...comment("Satisfy the linter"), ...comment("Explain add")]);

async function eventually<Value>(what: string, check: () => Promise<Value | false | undefined>) {
  for (const deadline = Date.now() + 550_000; Date.now() < deadline; await sleep(300)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** Plays the people and the CI of one ticket, from its label to its merge, and gives what the service left behind. */
export async function liveThrough(repository: GiteaRepository, runs: () => Promise<RunRecord[]>) {
  const until = <Value>(what: string, check: () => Promise<Value | false | undefined>) =>
    eventually(`${what} in ${repository.path}`, check);
  const issue = await repository.openIssue({ title: "add subtracts", body: TICKET });
  await repository.label(issue.number);
  const pullRequests = async () => (await repository.pullRequests()).filter(({ number }) => number > issue.number);
  const opened = await until("a pull request", async () => (await pullRequests())[0]);
  const { number } = opened;
  const headAfter = (what: string, commit: string) =>
    until(what, async () => {
      const { sha } = (await repository.pullRequest(number)).head;
      return sha !== commit && sha;
    });
  const byBot = <Row extends { user: { login: string } }>(rows: Row[]) =>
    rows.filter(({ user }) => user.login === "bot");

  await repository.setStatus(opened.head.sha, "failure", { description: "lint: src/add.js needs a comment" });
  const repaired = await headAfter("a repair", opened.head.sha);
  await repository.setStatus(repaired, "success");
  await until("the draft to be ready", async () => !(await repository.pullRequest(number)).draft);

  await repository.review(number, {
    event: "REQUEST_CHANGES",
    body: "One thing.",
    comments: [{ path: "src/add.js", line: 1, body: "Explain this." }],
  });
  const revised = await headAfter("a revision", repaired);
  await until("a reply", async () => byBot(await repository.reviewComments(number)).length > 0);
  await until("an answer to the review", async () => byBot(await repository.comments(number)).length > 0);
  await repository.setStatus(revised, "success");
  await repository.merge(number);

  const ours = async () => (await runs()).filter(({ task }) => task.reference === issue.id);
  await until("the merge to be recorded", async () => (await ours()).some(({ outcome }) => outcome));
  await until("the ticket to say so", async () =>
    /merged/i.test(byBot(await repository.comments(issue.number))[0]?.body ?? ""),
  );
  return {
    commits: [opened.head.sha, repaired, revised],
    runs: await ours(),
    pullRequests: await pullRequests(),
    ticketComments: byBot(await repository.comments(issue.number)),
    pullRequestComments: byBot(await repository.comments(number)),
    replies: byBot(await repository.reviewComments(number)),
  };
}
