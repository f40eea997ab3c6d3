import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { driveRun } from "../../src/app/runs/drive-run.js";
import { runRecord } from "../../src/app/runs/run-record.js";
import { approveRun } from "../../src/app/runs/steer-run.js";
import type { Run } from "../../src/domain/run.js";
import { runsToTrust } from "../../src/fix/campaign/reruns.js";
import { campaignDesk } from "../support/campaign-drill.js";
import { filesOf, MIGRATION } from "../support/estate.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { anthropicMessage, startFakeBatches } from "../support/fake-batches.js";
import { temporaryFolder } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { call, FINISH, following, plan } from "../support/scripted-fix.js";
import { SILENT } from "../support/scripted-workflow.js";
import { SHELL_PROJECT } from "../support/shell-project.js";

const COIN = "$(($(od -An -N1 -tu1 /dev/urandom) % 2))";
const FILES = {
  ".pullwright.yml": SHELL_PROJECT[".pullwright.yml"],
  "run-tests.sh": `echo 1..2
for file in test/*.test.js; do
  sh "$file"
  case $? in 0) echo "ok - $file" ;; 77) echo "ok - $file # SKIP" ;; *) echo "not ok - $file" ;; esac
done\n`,
  "src/pick.sh": `echo ${COIN}\n`,
  "test/pick.test.js": '[ "$(sh src/pick.sh)" = 0 ]\n',
  "test/steady.test.js": "[ -f src/pick.sh ]\n",
};
const write = (path: string, content: string) => call("write_file", { path, content });

/** The recipe as it ships, on one repository with a test that fails every other time. */
async function triage(agent: ReturnType<typeof call>[]) {
  const home = temporaryFolder();
  const repository = createRepository(FILES, { folder: join(home, "shop") });
  const model = await startFakeAnthropic(following(agent));
  const { run, services, close } = await campaignDesk(home, model.variables);
  onTestFinished(async () => void (await Promise.all([close(), model.close()])));
  const report = await run(readFileSync("examples/campaigns/flaky-tests.yml", "utf8").replace("github:acme/*", "shop"));
  return { ...repository, services, model, member: report.repositories[0], runId: report.repositories[0]?.runId ?? "" };
}

test("a fix is published only once the harness's reruns show it", async () => {
  // Of these two the first passes the proof whenever a retry is lucky, and the reruns never.
  const fixes = [
    write("src/pick.sh", `echo ${COIN} # Wishful.\n`),
    FINISH,
    FINISH,
    write("src/pick.sh", "echo 0\n"),
    FINISH,
  ];
  const { member, services, runId, model } = await triage([plan("src/pick.sh"), ...fixes]);

  expect(JSON.stringify(model.requests[0]?.body.messages)).toMatch(/pick.test.js failed \d+ of 20 runs/);
  expect(member).toMatchObject({ status: "ready", pullRequest: { branch: "pullwright/campaign/flaky-tests" } });
  const { pullRequest } = await runRecord(services, runId);
  expect(pullRequest?.body).not.toContain("**Unproven.**");
  expect(pullRequest?.body).toMatch(
    /pick.test.js`: failed \d+ of 20 runs on base, and passed (\d+) of \1 runs on head/,
  );
});

test("a quarantine waits for approval", async () => {
  const skip = write("test/pick.test.js", `exit 77 # It tosses a coin.\n${FILES["test/pick.test.js"]}`);
  const { member, services, runId, git, model } = await triage([plan("test/pick.test.js"), skip, FINISH]);
  expect(JSON.stringify(model.requests[0]?.body.system)).toContain("you may skip a test");
  expect([member?.status, git("branch", "--list", "pullwright/*")]).toEqual(["needs_approval", ""]);

  await approveRun(services, (await services.store.runs.get(runId)) as Run, "ben");
  await driveRun(services, runId, { observer: SILENT, signal: new AbortController().signal, overrides: {} });
  expect((await runRecord(services, runId)).pullRequest?.body).toMatch(/approval of ben[\s\S]*no longer runs on head/);
});

test("a rare failure takes more reruns to rule out", () => {
  const runs = (failures: number) => runsToTrust([{ id: "t", passes: 20 - failures, failures }], 20);
  expect([runs(1), runs(10), runs(20)]).toEqual([90, 20, 20]);
});

test("a dry run prices the agent without calling it, and the real one waits for its batch", async () => {
  const home = temporaryFolder();
  createRepository(filesOf("puzzling"), { folder: join(home, "shop") });
  const provider = await startFakeBatches();
  const { run, close } = await campaignDesk(home, provider.variables);
  onTestFinished(async () => void (await Promise.all([close(), provider.close()])));
  const file = { ...MIGRATION, repositories: "shop", batch: true };

  const { estimate } = await run(file, { dryRun: true });
  expect(estimate).toMatchObject({ needingAgent: 1, atMostUsd: 5, basis: expect.stringContaining("assumed") });
  expect(estimate?.usd).toBeGreaterThan(0);
  expect(provider.batches).toEqual([]);

  const running = run(file);
  await vi.waitFor(() => expect(provider.batches).toHaveLength(1), { timeout: 300_000, interval: 200 });
  const outcome = anthropicMessage({ type: "tool_use", id: "call_1", name: "hand_back", input: { reason: "Why?" } });
  for (const batch of provider.batches) batch.outcome = outcome;
  expect((await running).causes).toEqual([{ cause: "handed_back", count: 1 }]);
  expect(provider.direct).toEqual([]);
});

test("a codemod with registries changes nothing but what it writes, in the manifest too", async () => {
  const home = temporaryFolder();
  const manifest = { name: "shop", description: "old", scripts: { prepare: "true", test: "node --test" } };
  const files = {
    "package.json": `${JSON.stringify(manifest, null, "\t")}\n`,
    ".npmrc": "always_auth=false\n",
    "a.test.js": 'require("node:test")("loads", () => require("./package.json"));\n',
  };
  const { git } = createRepository(files, { folder: join(home, "shop") });
  const { run, close } = await campaignDesk(home, {});
  onTestFinished(close);
  const codemod = { registries: true, command: "sed -i s/old/new/ package.json" };
  const report = await run(JSON.stringify({ name: "words", title: "Reword", repositories: ["shop"], codemod }));

  expect(report.repositories).toMatchObject([{ status: "ready" }]);
  expect(git("diff", "--numstat", "HEAD", "pullwright/campaign/words").trim()).toBe("1\t1\tpackage.json");
});
