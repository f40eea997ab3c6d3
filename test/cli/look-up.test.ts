import { join } from "node:path";
import { expect, it } from "vitest";
import { pullwright } from "../support/command-line.js";
import { temporaryFolder, writeFiles } from "../support/folders.js";
import { createRepository } from "../support/repositories.js";

it("looks up a symbol and a file, with uncommitted edits, and refuses a file that is not there", async () => {
  const { folder } = createRepository({ "tax.py": "def rate():\n    return 1\n" });
  writeFiles(folder, { "cart.py": "from tax import rate\nrate()  # \u001b[2J\n" });
  const home = temporaryFolder();
  const search = (...args: string[]) => pullwright(["search", "--repo", folder, ...args], { home });

  const { stdout } = await search("--symbol", "rate");
  expect(stdout).toContain("tax.py:1-2 function rate\nCallers:\n  cart.py:2: rate()");
  expect(stdout).not.toContain("\u001b");
  const file = JSON.parse((await search("--file", join(folder, "tax.py"), "--json")).stdout);
  expect(file).toMatchObject({ outline: [{ name: "rate", line: 1 }], dependants: { items: ["cart.py"] } });
  const missing = await search("--file", "../tax.py");
  expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining("has no file ../tax.py")]);
});
