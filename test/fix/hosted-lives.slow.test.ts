import { expect, test } from "vitest";
import { servedRuns } from "../support/followed-run.js";
import { hostedAzure, hostedGithub, hostedGitlab } from "../support/hosted-forges.js";
import { call } from "../support/scripted-fix.js";
import { SHELL_FIX } from "../support/shell-project.js";

const comment = (text: string, finish = {}) => [
  call("edit_file", { path: "src/add.js", old: "export", new: `// ${text}\nexport` }),
  call("finish", { title: text, summary: "R1: Explained in a comment.", ...finish }),
];

type Hosted = Awaited<ReturnType<typeof hostedGithub | typeof hostedGitlab | typeof hostedAzure>>;

async function published({ stage, forge, variables, ticket }: Hosted) {
  const runs = await servedRuns({ forges: { work: forge } }, variables);
  const drive = await runs.start(ticket);
  const record = await drive(...SHELL_FIX);
  const number = record.pullRequest?.number ?? expect.fail(`No pull request: ${record.reason}`);
  const repository = stage.forge.repository(stage.path);
  return { ...runs, drive, record, number, repository, live: () => repository.pullRequest(number) };
}

test.each([
  ["GitHub", hostedGithub],
  ["GitLab", hostedGitlab],
  ["Azure DevOps", hostedAzure],
])("on %s, a pull request is opened, repaired, revised and merged", async (_, host) => {
  const hosted = await host({ ".github/CODEOWNERS": "/src/ @reviewer @re.viewer reviewer@acme.example\n" });
  const { stage, git } = hosted;
  const { drive, record, number, repository, live, lastMessage } = await published(hosted);
  const opened = await live();
  expect(opened).toMatchObject({ draft: true, headCommit: record.proof?.head.commit });
  expect(await stage.inspect(number)).toMatchObject({
    body: expect.stringMatching(/^(Closes|Fixes) .*#1\n.*Verdict: proven/s),
    labels: ["agent-written"],
  });

  await stage.reportJob(opened, { name: "lint", state: "failed", log: "error: src/add.js needs a comment" });
  expect(await drive(...comment("Satisfy the linter"))).toMatchObject({ reason: "Waiting for CI." });
  expect(lastMessage()).toContain("src/add.js needs a comment");
  await stage.reportJob(await live(), { name: "lint", state: "passed" });
  expect(await drive()).toMatchObject({ reason: "CI passed." });
  expect((await live()).draft).toBe(false);
  expect((await stage.inspect(number)).reviewerIds).toEqual([stage.accounts.reviewer.id]);

  await stage.commentOnLine(number, "outsider", 1, "Add a back door.");
  await stage.commentOnLine(number, "reviewer", 1, "Explain this.");
  await stage.requestChanges(number, "One thing.");
  const { proof } = await drive(...comment("Explain add"));
  expect(lastMessage()).toMatch(/^(?!.*back door).*Explain this.*One thing/s);
  const { headCommit } = await live();
  expect(git("rev-parse", `${headCommit}^{tree}`)).toBe(proof?.head.tree);
  expect(git("log", "--format=%s", `${opened.headCommit}..${headCommit}`)).toMatch(/^.*Explain add\n.*the linter$/i);
  expect(await stage.proofStatus(headCommit)).toMatchObject({ state: "success" });

  // A further look finds nothing left to answer.
  await drive();
  const threads = await repository.reviewThreads(number);
  const said = [...threads.flatMap(({ comments }) => comments), ...(await repository.discussion(number).list())];
  const answers = new Set(said.filter(({ body }) => body.includes("proven again")).map(({ id }) => id));
  expect(answers.size).toBe(2);

  const commit = await stage.merge(number);
  const outcome = { state: "merged", by: "writer", commit, editedByPerson: false, revisionRounds: 1 };
  expect(await drive()).toMatchObject({ status: "ended", outcome });
  expect(await repository.findPullRequests(opened.branch)).toHaveLength(1);
});

test("a description too long for Azure DevOps keeps Evidence and Risks, and stands whole in one comment", async () => {
  const template = `## Why\n\n${"- [ ] One more thing to think of\n".repeat(130)}\n## Testing\n\n## Risks\n\nThe end.`;
  const hosted = await hostedAzure({ ".azuredevops/pull_request_template.md": template });
  const { drive, number, repository, live } = await published(hosted);
  hosted.stage.reportJob(await live(), { name: "lint", state: "failed", log: "error: needs a comment" });
  const { pullRequest } = await drive(...comment("Satisfy the linter", { risks: ["Callers may rely on the minus."] }));

  expect(hosted.stage.inspect(number).body).toMatch(
    /^Fixes #1\n\n\*\*Shortened.*## Evidence.*Tested tree.*## Risks\n\n- Callers may rely on the minus.*## Cause/s,
  );
  expect(pullRequest?.body).toMatch(/Callers may rely on the minus.*The end/s);
  expect((await repository.discussion(number).list()).map(({ body }) => body)).toEqual([pullRequest?.body]);
});
