import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { linkHash } from "../../src/domain/audit.js";
import { fixScene } from "../support/fix-scene.js";
import { call, following, HONEST_FIX } from "../support/scripted-fix.js";

test("a real run's tool calls, diff and push are exported, and a change to them is noticed", async () => {
  const { run, pullwright, home } = await fixScene({ script: following([call("=cmd|calc"), ...HONEST_FIX]) });
  const { runId } = (await run()).json;

  const { stdout } = await pullwright("audit", "export", "--run", runId);
  const rows = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const journal = rows.filter(({ chain }) => chain === "run");
  expect(journal).toContainEqual(expect.objectContaining({ target: "edit_file src/add.js", result: "success" }));
  expect(journal.find(({ diff }) => diff).diff).toContain("+export const add = (a, b) => a + b;");
  expect(journal.map(({ action }) => action)).toContain("branch_pushed");
  // The export alone is enough to work the chain out again.
  const origin = rows[0].detail.detail.hash;
  const link = (hash, { seq, at, detail }) => linkHash(hash, { seq, at: Date.parse(at), text: JSON.stringify(detail) });
  expect(journal.reduce(link, origin)).toBe(journal.at(-1).hash);

  const csv = (await pullwright("audit", "export", "--format", "csv")).stdout;
  expect(csv).toContain("'=cmd|calc");
  expect(csv).not.toMatch(/,"?=cmd/);
  expect((await pullwright("audit", "export", "--since", "2026-02-30")).code).toBe(2);

  expect(await pullwright("audit", "check")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Intact: 1 run/),
  });
  const database = new Sqlite(join(home, "pullwright.db"));
  database.exec("update journal set event = replace(event, 'a + b', 'a * b')");
  database.close();
  expect(await pullwright("audit", "check")).toMatchObject({ code: 1, stdout: expect.stringContaining("was changed") });
});
