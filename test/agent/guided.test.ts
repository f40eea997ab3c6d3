import fc from "fast-check";
import { expect, test } from "vitest";
import { blockAt, blockIn } from "../../src/agent/guided/blocks.js";
import { newTestForm } from "../../src/agent/guided/test-sample.js";
import { closedAfterTest, SONNET } from "../models/harness.js";
import { startFakeAnthropic } from "../support/fake-anthropic.js";
import { fakeLlama } from "../support/fake-llama.js";
import { localRun } from "../support/local-run.js";
import { BUGGY_PROJECT, FIXED_SOURCE, NEW_TEST } from "../support/scripted-fix.js";

const PROJECT = { ...BUGGY_PROJECT, ".pullwright.yml": "proof: { hunkSeconds: 0 }\n" };
const FAILING_TEST = ".equal(add(2, 3), 5);\n});\n";

test("leads a local model to a proven fix, past a test that shows nothing and a fix that changes nothing", async () => {
  const replies = [
    ".equal(add(2, 0), 2);\n});\n",
    FAILING_TEST,
    " = (a, b) => a - b;\n```",
    " = (a, b) => a + b;\n```",
  ];
  const { model, variables, log, folder } = fakeLlama({ replies });
  const { drive, record, git } = await localRun(PROJECT, {}, variables, { model });
  await drive();
  const { proof, branch, session, pullRequest } = await record();
  expect([proof?.verdict, session.model]).toEqual(["proven", "local/my model.gguf"]);
  expect(`${git("show", `${branch}:src/add.js`)}\n`).toBe(FIXED_SOURCE);
  expect(git("show", `${branch}:test/zero.test.js`).match(/add\(\d, \d\)/g)).toEqual(["add(4, 0)", "add(2, 3)"]);
  expect(pullRequest?.body + git("log", "-1", `${branch}`)).not.toContain(folder);
  const [, ...requests] = log();
  expect(requests[1].prompt).toContain("passes with the bug in place");
  expect(requests[2].prompt).toMatch(/```js\nexport const add$/);
  expect(requests[2].prompt).not.toContain("add(2, 3), 5");
});

test("guides a model that cannot be held to a form, and writes a new test file where none uses the code", async () => {
  const fenced = (code: string) => ({ text: `Here it is:\n\n\`\`\`js\n${code}\`\`\`\n\nDone.` });
  const answers = [fenced(NEW_TEST), fenced(`// Mended.\n${FIXED_SOURCE}\nconsole.log(1);\n`)];
  const server = await closedAfterTest(startFakeAnthropic(() => answers.shift() ?? { status: 400 }));
  const other = 'import { test } from "node:test";\n\ntest("runs", () => {});\n';
  const settings = { models: { overrides: { [SONNET]: { guided: true } } } };
  const { drive, record, git } = await localRun({ ...PROJECT, "test/zero.test.js": other }, settings, server.variables);
  await drive();
  const { proof, branch } = await record();
  expect(proof?.failToPass).toEqual([expect.stringContaining("test/add.test.js")]);
  expect(`${git("show", `${branch}:src/add.js`)}\n`).toBe(FIXED_SOURCE);
});

test("hands back, with the sizes, what the window cannot hold", async () => {
  const { model, variables } = fakeLlama();
  const { drive, record } = await localRun(PROJECT, {}, variables, { model });
  await drive();
  expect(await record()).toMatchObject({
    finalStatus: "needs_human",
    reason: expect.stringMatching(/window.*9000.*8192/),
  });
});

test.each([
  ['it("adds", () => {\n  expect(add(1, 1)).toBe(2);\n});', 'it("', 'it("Sum is 1 off", () => {\n  expect', true],
  [
    "    def test_adds(self):\n        self.assertEqual(add(1, 1), 2)",
    "    def test",
    "    def test_sum_is_1_off(self):\n        self",
    false,
  ],
  [
    "func TestAdds(t *testing.T) {\n\tif Add(1, 1) != 2 {\n\t\tt.Fail()\n\t}\n}",
    "func Test",
    "func TestSumIs1Off",
    true,
  ],
  [
    "#[test]\nfn it_adds() {\n    assert_eq!(add(1, 1), 2);\n}",
    "#[test]\nfn ",
    "#[test]\nfn fixes_sum_is_1_off() {\n    assert_eq",
    true,
  ],
  [
    "  @Test\n  void adds() {\n    assertEquals(2, add(1, 1));\n  }",
    "  @Test\n  void ",
    "  @Test\n  void fixesSumIs1Off() {\n    assertEquals",
    true,
  ],
  ["  it 'adds' do\n    expect(add(1, 1)).to eq 2\n  end", "  it '", "  it 'Sum is 1 off' do\n    expect", true],
])("names a test like %j after the ticket", (text, start, expected, closed) => {
  expect(blockAt(`${text}\n\n${text}`, start)).toBe(text);
  const sample = { text, start, path: "a", home: "a", header: "" };
  expect(newTestForm(sample, 'Sum is "1" off\\')).toMatchObject({ start: expected, closed });
});

test("takes a block out of any reply, at the depth of its place", () => {
  const words = fc.stringMatching(/^[a-z][a-z =(),;]{0,20}[a-z;]$/);
  const indent = fc.constantFrom("", "  ", "\t");
  const property = fc.property(fc.array(words), words, indent, indent, (body, after, had, wanted) => {
    const block = (at: string) =>
      ["fix(", "  a,", ") {", ...body.map((line) => `  ${line}`), "}"].map((line) => at + line);
    const answer = ["Sure:", "```js", ...block(had), had + after, "```", "Anything else?"].join("\n");
    expect(blockIn(answer, `${wanted}fix`)).toBe(block(wanted).join("\n"));
  });
  fc.assert(property, { seed: 1 });
});
