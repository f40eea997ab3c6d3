import { expect, test } from "vitest";
import { entriesOf } from "../../src/domain/journal.js";
import { call } from "../support/scripted-fix.js";
import { CANDIDATE, confirm, dismiss, priceTest, report, reviewing, SHOP } from "../support/scripted-review.js";
import { inProcess } from "./scene.js";

const filler = (count: number) => "// nothing\n".repeat(count);
const importer = (name: string) =>
  `import { discounted } from "../src/price.js";\n\nexport const ${name} = (total) => discounted(total);\n`;

test("the model is shown true callers, a test of the suspected code, and what the finder read", async () => {
  const namesakes = Array.from({ length: 40 }, (_, at) => [`a/${at}.js`, "export const f = (x) => x.discounted(1);\n"]);
  const files = {
    ...SHOP,
    ...Object.fromEntries(namesakes),
    "till/receipt.js": importer("receipt"),
    "src/rates.js": `${filler(60)}export const LOWEST_TOTAL = 100;\n${filler(60)}export const far = 1;\n`,
    "test/price.test.js": 'import "../src/price.js";\nexport const helper = 1;\n',
    "test/orders.test.js": `${priceTest("loads", "assert.ok(price)")}${filler(60)}test("takes a tenth off", () => {\n  assert.equal(price.discounted(200), 180);\n});\n`,
  };
  const candidate = { ...CANDIDATE, problem: "LOWEST_TOTAL is inclusive." };
  const looks = [call("read_file", { path: "src/rates.js" }), call("read_file", { path: "package.json" })];
  const script = reviewing({ find: [...looks, report([candidate])], verify: [dismiss()] });
  const scene = await inProcess({ files, script });
  expect((await scene.review()).status).toBe("reviewed");

  expect(scene.opening("find").match(/^## .* calls .*/gm)).toEqual([
    "## src/checkout.js: checkout calls discounted",
    "## till/receipt.js: receipt calls discounted",
    "## test/orders.test.js: calls discounted",
  ]);
  const [context = "", example] = scene.opening("verify").split("# An example of a test");
  expect(example).toMatch(/## test\/orders\.test\.js\n1\timport assert[\s\S]*\n\.\.\.\n\d+\ttest\("takes a tenth off"/);
  expect(context).toContain("61\texport const LOWEST_TOTAL = 100;");
  expect(context).toContain("Not shown: read_file package.json");
  expect(context).not.toContain("const far");
});

test("a quote must say something, and bear on the suspected code", async () => {
  const files = {
    ...SHOP,
    "README.md": "Contributions are welcome by post.\n",
    "src/clock.js": "export const minutes = (seconds) => seconds / 60;\n",
    "src/shop.js": 'import { checkout } from "./checkout.js";\n\nexport const due = checkout({ total: 100 }) === 90;\n',
  };
  const refusals = [
    ["says too little", "src/price.js", "return total;"],
    ["no word in common", "README.md", "Contributions are welcome by post."],
    ["An import says nothing", "src/checkout.js", 'import { discounted } from "./price.js";'],
    ["part of the suspected function", "src/price.js", "export function discounted(total) {"],
    ["Nothing ties src/clock.js", "src/clock.js", "minutes = (seconds) => seconds / 60;"],
    ["Confirmed", "src/shop.js", "checkout({ total: 100 }) === 90"],
  ] as const;
  const verify = refusals.map(([, path, quote]) => confirm({ expectation: { source: "document", path, quote } }));
  const review = await (await inProcess({ files, script: reviewing({ verify }) })).review({ execute: false });
  expect(entriesOf(review.entries, "tool_finished").slice(1)).toMatchObject(
    refusals.map(([text]) => ({ output: expect.stringContaining(text) })),
  );
  expect(review.findings).toMatchObject([{ expectation: { source: "caller", path: "src/shop.js", line: 3 } }]);
});

test("past a pull request's allowance no model is asked, and a gate that needs one fails", async () => {
  const scene = await inProcess();
  expect(await scene.review({ execute: false, briefing: { spentUsd: 10.5 } })).toMatchObject({
    status: "reviewed",
    leftOut: [{ path: "src/price.js", reason: "budget" }],
    notes: expect.arrayContaining([expect.stringContaining("$10.50, which reaches review.pullRequestUsd")]),
  });
  const gated = await scene.review({ execute: false, briefing: { spentUsd: 10.5, blockingCategories: ["security"] } });
  expect(gated.status).toBe("failed");
  expect(scene.model.requests).toEqual([]);
});
