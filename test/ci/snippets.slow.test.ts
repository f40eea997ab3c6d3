import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { temporaryFolder } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";
import { BUGGY_PROJECT, FIXED_SOURCE, NEW_TEST } from "../support/scripted-fix.js";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

function pullRequest() {
  const { folder, first, commit } = createRepository(BUGGY_PROJECT);
  const failing = commit({ "test/sum.test.js": NEW_TEST });
  const fixed = commit({ "src/add.js": FIXED_SOURCE });
  const scratch = temporaryFolder();
  // Both services run a step with these options.
  const runStep = (script: string, variables: object) =>
    spawnSync("bash", ["-eo", "pipefail", "-c", script], {
      cwd: folder,
      env: { ...process.env, PULLWRIGHT_HOME: join(scratch, "home"), ...variables },
    }).status;
  return { folder, scratch, base: first, failing, fixed, runStep };
}

test("the GitHub Action's steps pass a proven change and fail a broken one, with outputs and a summary", () => {
  const { scratch, base, failing, fixed, runStep } = pullRequest();
  const [step, review] = parse(read("action.yml")).runs.steps.filter(({ id }: { id?: string }) => id);
  const runner = {
    GITHUB_ACTION_PATH: resolve("."),
    GITHUB_STEP_SUMMARY: join(scratch, "summary"),
    GITHUB_OUTPUT: join(scratch, "output"),
    RUNNER_TEMP: scratch,
  };
  expect(runStep(step.run, { ...runner, BASE: base, HEAD: failing, IMPACTED: "true" })).toBe(1);
  expect(runStep(step.run, { ...runner, BASE: base, HEAD: fixed, IMPACTED: "false" })).toBe(0);
  expect(read(scratch, "output").match(/^verdict=.*/gm)).toEqual(["verdict=failed", "verdict=proven"]);
  expect(read(scratch, "summary")).toContain("adds two numbers");

  const broken = { ...runner, BASE: base, HEAD: failing, MODEL: "" };
  expect(runStep(review.run, { ...broken, FAIL_ON: "high" })).toBe(1);
  expect(runStep(review.run, { ...broken, FAIL_ON: "" })).toBe(0);
  expect(read(scratch, "summary")).toMatch(/^### Review: 1 open finding.*high severity · proof/s);
  const sarif = /^sarif=(.*)/m.exec(read(scratch, "output"))?.[1] ?? "";
  expect(JSON.parse(read(sarif)).runs[0].results).toMatchObject([{ ruleId: "proof" }]);
});

test("the GitLab jobs prove and review a merge request, and leave their artifacts", () => {
  const { folder, base, fixed, runStep } = pullRequest();
  const { "pullwright-verify": job, "pullwright-review": review } = parse(read("examples/ci/gitlab-ci.yml"));
  const variables = {
    PULLWRIGHT: resolve("dist/bundle/main.js"),
    CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
    CI_COMMIT_SHA: fixed,
  };
  expect(runStep(job.script.join("\n"), variables)).toBe(0);
  expect(read(folder, job.artifacts.paths[0])).toContain("adds two numbers");
  expect(runStep(review.script.join("\n"), variables)).toBe(0);
  expect(read(folder, review.artifacts.paths[0])).toMatch(/no open findings.*No model is set/s);
});
