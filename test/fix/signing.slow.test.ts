import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { RunRecord } from "../../src/app/runs/run-record.js";
import { gitDataRoutes } from "../forges/github/real-git-data.js";
import { clone, gitIn } from "../git/support.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { servedRuns } from "../support/followed-run.js";
import { hostedGithub } from "../support/hosted-forges.js";
import { call } from "../support/scripted-fix.js";
import { SHELL_FIX } from "../support/shell-project.js";

const EMAIL = "bot@example.com";

function sshKey() {
  const key = join(temporaryFolder(), "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  writeFileSync(`${key}.allowed`, `${EMAIL} ${readFileSync(`${key}.pub`, "utf8")}`);
  return { key, trust: { GIT_CONFIG_PARAMETERS: `'gpg.ssh.allowedSignersFile=${key}.allowed'` }, variables: {} };
}

function gpgKey() {
  const variables = { GNUPGHOME: temporaryFolder() };
  const options = { env: { ...process.env, ...variables }, stdio: "ignore" } as const;
  onTestFinished(() => void execFileSync("gpgconf", ["--kill", "all"], options));
  execFileSync("gpg", ["--batch", "--passphrase", "", "--quick-generate-key", EMAIL, "ed25519"], options);
  return { key: EMAIL, trust: variables, variables };
}

async function scene(signing: object, { trust = {}, variables = {} }) {
  const hosted = await hostedGithub({ "notes.txt": "To be deleted.\n" });
  const settings = { forges: { work: hosted.forge }, delivery: { author: `Bot <${EMAIL}>`, signing } };
  const drive = await (await servedRuns(settings, { ...hosted.variables, ...variables })).start(hosted.ticket);

  function expectSignedAndProven({ branch, proof, pullRequest, reason }: RunRecord) {
    const args = ["log", "-1", "--format=%H %G? %T", branch ?? expect.fail(`Nothing was pushed: ${reason}`)];
    const options = { cwd: hosted.bare, env: { ...process.env, ...trust }, encoding: "utf8" } as const;
    const [commit = "", ...rest] = execFileSync("git", args, options).trim().split(" ");
    expect(rest, reason ?? "").toEqual(["G", proof?.head.tree]);
    expect(hosted.stage.proofStatus(commit).state).toBe("success");
    expect(pullRequest?.body).toContain(`--head ${commit}`);
    return commit;
  }
  return { ...hosted, drive, expectSignedAndProven };
}

test.each([
  ["ssh", sshKey],
  ["gpg", gpgKey],
])("with %s, the pushed commit verifies and has the proven tree", async (format, makeKey) => {
  const keys = makeKey();
  const { drive, expectSignedAndProven } = await scene({ format, key: keys.key }, keys);
  expectSignedAndProven(await drive(...SHELL_FIX));
});

test("GitHub signs the first commit, and a merge of a base that has moved", async () => {
  const keys = sshKey();
  const { drive, expectSignedAndProven, stage, bare, git } = await scene({ format: "forge" }, keys);
  stage.world.routes = gitDataRoutes(bare, keys.key);
  const first = expectSignedAndProven(await drive(...SHELL_FIX));

  const checkout = clone(bare);
  writeFiles(checkout, { "src/add.js": "export const add = (a, b) => a - b; // moved\n", "notes.txt": null });
  gitIn(checkout, ["commit", "--quiet", "--all", "--message", "Move on"]);
  gitIn(checkout, ["push", "--quiet"]);
  stage.pushConflict();
  const resolve = call("write_file", { path: "src/add.js", content: "export const add = (a, b) => a + b; // moved\n" });
  const merge = expectSignedAndProven(await drive(resolve, call("finish", { title: "Merge main", summary: "Both." })));
  expect(git("log", "-1", "--format=%P", merge)).toBe(`${first} ${git("rev-parse", "main")}`);
});

test("nothing is published if the forge signs another tree", async () => {
  const keys = sshKey();
  const { drive, stage, bare, git } = await scene({ format: "forge" }, keys);
  stage.world.routes = gitDataRoutes(bare, keys.key, (content) => Buffer.concat([content, Buffer.from("\n")]));

  const record = await drive(...SHELL_FIX);

  expect(record).toMatchObject({ finalStatus: "blocked", branch: null, pullRequest: null });
  expect(record.reason).toContain(`the proven tree is ${record.proof?.head.tree}`);
  expect([git("branch", "--format=%(refname:short)"), stage.world.issues.length]).toEqual(["main", 1]);
});
