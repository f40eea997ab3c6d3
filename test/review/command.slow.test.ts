import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseSarif } from "../../src/policy/sarif.js";
import { MODEL } from "../support/fix-scene.js";
import { writeFiles } from "../support/folders.js";
import { reviewScene } from "../support/review-scene.js";
import { BUGGY_CHANGE, CANDIDATE, reviewing, roleOf } from "../support/scripted-review.js";

test("reproduces a fault in uncommitted work, and shows it as JSON, as SARIF and in the terminal", async () => {
  const scene = await reviewScene({ change: {} });
  writeFiles(scene.folder, BUGGY_CHANGE);
  const sarif = join(scene.home, "review.sarif");
  const { code, json, stderr } = await scene.pullwright("review", "--json", "--sarif", sarif, ...MODEL);

  expect(code, stderr).toBe(0);
  expect(json).toMatchObject({ status: "reviewed", summary: "Adds a shipping fee.", proof: { verdict: "checked" } });
  expect(json.findings).toMatchObject([
    {
      ...CANDIDATE,
      advisory: true,
      evidence: "reproduced",
      expectation: { source: "document", path: "src/price.js", line: 1 },
      test: { path: "test/boundary.test.js", onBase: "passed", failure: expect.stringContaining("100 !== 90") },
      suggestion: { line: 3, tested: true },
    },
  ]);
  expect(scene.git("status", "--porcelain")).toBe("M src/price.js");
  expect(parseSarif(readFileSync(sarif), sarif)).toMatchObject([
    { rule: "correctness", path: "src/price.js", line: 3 },
  ]);

  const markdown = join(scene.home, "review.md");
  const again = await scene.pullwright("review", "--fail-on", "low", "--markdown-file", markdown, ...MODEL);
  expect(again.code).toBe(1);
  expect(readFileSync(markdown, "utf8")).toMatch(/1 open finding.*The test that shows it.*Suggested fix.*Proof:/s);
  expect(readFileSync(markdown, "utf8")).not.toContain("/pullwright");
  expect(again.stdout).toMatch(
    /1 finding.*src\/price\.js:3 {2}correctness · reproduced by a test.*Tested\. Replace line 3/s,
  );
  expect(scene.model.requests.map(roleOf)).toEqual(["find", "verify"]);
  expect((await scene.pullwright("runs", "list")).stdout).toMatch(new RegExp(`${json.runId} +Reviewed`));
  expect((await scene.pullwright("runs", "show", json.runId)).stdout).toContain(again.stdout);
  expect((await scene.pullwright("runs", "diff", json.runId)).stdout).toContain("+  if (total > 100)");
});

test("a review whose first model call fails shows as failed, exits 1, and goes on when it is given again", async () => {
  let isDown = true;
  const healthy = reviewing();
  const scene = await reviewScene({ script: (request) => (isDown ? { status: 401 } : healthy(request)) });
  const sarif = join(scene.home, "review.sarif");
  const failed = await scene.review("--untrusted", "--sarif", sarif);

  expect(failed.code).toBe(1);
  expect(failed.json).toMatchObject({
    status: "failed",
    summary: expect.stringContaining("did not finish"),
    findings: [],
  });
  expect(JSON.parse(readFileSync(sarif, "utf8")).runs[0].invocations[0].executionSuccessful).toBe(false);

  isDown = false;
  const { code, json } = await scene.review("--untrusted", "--fail-on", "low");
  expect(code, "a finding that is only reasoned fails no job").toBe(0);
  expect(json).toMatchObject({ status: "reviewed", runId: failed.json.runId, findings: [{ evidence: "reasoned" }] });
});

test("a review that is killed while it verifies goes on without reading the change again", async () => {
  const healthy = reviewing();
  let kill: (() => void) | undefined;
  const scene = await reviewScene({
    script(request) {
      if (roleOf(request) === "verify") kill?.();
      return healthy(request);
    },
  });
  const first = scene.start(["review", "--json", "--base", "main", "--untrusted", ...MODEL]);
  kill = () => first.child.kill("SIGKILL");
  expect((await first.ended).signal).toBe("SIGKILL");
  kill = undefined;

  expect((await scene.review("--untrusted")).json.findings).toHaveLength(1);
  expect(scene.model.requests.map(roleOf)).toEqual(["find", "verify", "verify"]);
});
