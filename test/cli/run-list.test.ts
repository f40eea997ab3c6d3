import { expect, test } from "vitest";
import { styleFor } from "../../src/cli/terminal.js";
import { listView } from "../../src/cli/views/run.js";

test("the columns of a list of runs line up beside a campaign's longer ids", () => {
  const run = { status: "ended", finalStatus: "blocked", ticket: { title: "A" }, costUsd: 0, createdAt: 0 } as const;
  const runs = ["0123456789", "0123456789abcd"].map((id) => ({ ...run, id }));
  const lines = listView(runs, styleFor(process.stdout)).split("\n").slice(1);
  expect(lines.map((line) => line.indexOf("Blocked"))).toEqual([16, 16]);
});
