import { expect, onTestFinished, test } from "vitest";
import { minedTicket } from "../../src/app/evaluation/mined-ticket.js";
import { evaluationScene } from "../support/evaluation-scene.js";
import { startGitea } from "../support/gitea.js";

test("a task gets the issue that its commit or its pull request names, without the comments", async () => {
  const gitea = await startGitea();
  onTestFinished(() => gitea.stop());
  const settings = `forges: { work: { kind: gitea, url: "${gitea.url}" } }`;
  const { services, close } = await evaluationScene({ settings, variables: { GITEA_TOKEN: gitea.users.bot.token } });
  onTestFinished(close);
  const repository = await gitea.createRepository();
  const issue = await repository.openIssue({ title: "add subtracts", body: "add(2, 3) gives -1." });
  await repository.comment(issue.number, "Use a plus.");
  await repository.commit("fix", { "add.js": "a + b" });
  const change = { head: "fix", base: "main", title: "Use a plus", body: `Fixes #${issue.number}` };
  const { number } = await repository.api<{ number: number }>("writer", "POST", "/pulls", change);
  await repository.merge(number, "squash");

  const home = await services.connections.locateRepository(repository.cloneUrl);
  const ticket = { title: "add subtracts", body: "add(2, 3) gives -1.", reference: issue.id };
  for (const message of [`Use a plus\n\nCloses #${issue.number}`, `Use a plus (#${number})`]) {
    const mined = await minedTicket(services, home, message);
    expect(mined).toMatchObject({ ticketFrom: "tracker", ticket });
    expect(JSON.stringify(mined)).not.toContain("plus");
  }
  expect(await minedTicket(services, home, "Use a plus, see #99")).toMatchObject({ ticketFrom: "commit_message" });
});
