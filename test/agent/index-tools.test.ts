import { expect, it } from "vitest";
import { createIndexTools } from "../../src/agent/tools/index-tools.js";
import { NEVER_ABORTED } from "./harness.js";
import { useWorkbenches } from "./workbench.js";

const open = useWorkbenches();
const FILES = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
  CODEOWNERS: "src/ @shop/maths\n",
  "src/add.js": "export function add(a, b) {\n  return a - b;\n}\n",
  "src/total.js": 'import { add } from "./add.js";\nexport const total = (list) => list.reduce((a, b) => add(a, b));\n',
  "test/add.test.js": 'import { add } from "../src/add.js";\n',
  "vendor/pad.js": "function pad() {}\n",
};

it("answers from the index with files and lines, and sees the run's edits", async () => {
  const { use, plan } = await open(FILES);
  const output = async (name: string, input: object) => (await use(name, input)).output;

  expect(await output("find_files", { query: "The total of a list is wrong" })).toMatch(/^src\/total\.js: /);
  expect(await output("find_symbol", { name: "add" })).toContain(
    "Defined:\n  src/add.js:1-3 function add\nCallers:\n  src/total.js:2 in total: export const total",
  );
  const info = await output("file_info", { path: "./src/add.js" });
  for (const part of [
    "Module: . (node)",
    "1-3 function add",
    "src/total.js",
    "Tests: test/add.test.js",
    "Owners: @shop/maths",
    "Test: Start",
  ]) {
    expect(info).toContain(part);
  }
  expect(await output("file_info", { path: "src/add.js", line: 2 })).toMatch(/\n {2}2 \w{10} [\d-]{10} Test: Start$/);
  expect(await output("file_info", { path: "vendor/pad.js" })).toContain("vendor/pad.js (vendored)");
  expect(await use("file_info", { path: "/etc/passwd" })).toMatchObject({ result: "failed" });

  await plan("src/add.js");
  await use("edit_file", { path: "src/add.js", old: "a - b;\n}", new: "plus(a, b);\n}\nfunction plus() {}" });
  expect(await output("find_symbol", { name: "add()", path: "src" })).toContain(
    "Callees:\n  src/add.js:4 function plus",
  );
});

it("reports an index that cannot be opened as a failed call", async () => {
  const [tool] = createIndexTools({ codebase: () => Promise.reject(new Error("The disk is full.")) });
  const call = tool?.validate({ query: "total" });
  const answer = call && "run" in call && (await call.run(NEVER_ABORTED));
  expect(answer).toMatchObject({ result: "failed", output: expect.stringContaining("The disk is full.") });
});
