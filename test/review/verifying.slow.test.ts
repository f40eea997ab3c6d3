import { expect, test } from "vitest";
import { entriesOf } from "../../src/domain/journal.js";
import { BUGGY_CHANGE, CANDIDATE, confirm, dismiss, priceTest, report, reviewing } from "../support/scripted-review.js";
import { inProcess } from "./scene.js";

const withTest = (content: string, more = {}) => confirm({ test: { path: "test/new.test.js", content }, ...more });
const asserting = (assertion: string, more = {}) => withTest(priceTest("shows it", assertion), more);

async function verified(verify: ReturnType<typeof confirm>[], options = {}) {
  const scene = await inProcess({ script: reviewing({ verify, find: [report([CANDIDATE])] }), ...options });
  const review = await scene.review();
  const answers = entriesOf(review.entries, "tool_finished")
    .slice(1)
    .map(({ output }) => output);
  return { ...review, answers, dropped: entriesOf(review.entries, "candidate_dropped") };
}

test("a candidate that its own test refutes is dropped, even if the verifier then insists", async () => {
  const review = await verified([
    asserting("assert.equal(price.discounted(200), 180)"),
    confirm({ test: undefined, whyNoTest: "Trust me." }),
  ]);
  expect(review).toMatchObject({ status: "reviewed", findings: [] });
  expect(review.dropped).toMatchObject([{ outcome: "refuted", reason: "The test passes on head." }]);
});

test("a test shows nothing unless it loads, runs the code, and passes on base", async () => {
  const review = await verified([
    confirm({ test: { path: "test/price.test.js", content: "1" } }),
    withTest('import "../src/missing.js";\n'),
    withTest(
      `import { readFileSync } from "node:fs";\n${priceTest("reads", 'assert.match(readFileSync("src/price.js", "utf8"), />= 100/)')}`,
    ),
    asserting("assert.equal(price.discounted(50), 45)"),
    dismiss(),
  ]);
  expect(review.answers.slice(0, 4)).toEqual([
    expect.stringContaining("exists. Name a new file"),
    expect.stringMatching(/shows nothing/),
    expect.stringContaining("reads the source as text"),
    expect.stringContaining("does not pass on base either"),
  ]);
  expect(review.findings).toEqual([]);
});

test("an expectation must stand where it is cited, and the code itself is no source", async () => {
  const citing = (source: string, path: string | undefined, quote: string) =>
    confirm({ expectation: { source, path, quote } });
  const review = await verified([
    confirm({ expectation: undefined }),
    citing("document", "src/price.js", "Every order gets a discount."),
    citing("ticket", undefined, "Keep the discount at 100."),
    citing("caller", "src/price.js", "if (total > 100) return total * 0.9;"),
    citing("document", "src/price.js", "if (total >= 100) return total * 0.9;"),
    confirm({
      expectation: { source: "caller", path: "src/checkout.js", quote: "return discounted(cart.total);" },
      // It mends the boundary, but breaks the test that was there.
      fix: { line: 3, endLine: 3, replacement: "  if (total === 100) return 90;" },
    }),
  ]);
  expect(review.answers).toEqual(
    ["needs an expectation", "does not hold", "do not hold", "suspected code itself", "only on base", "Confirmed"].map(
      (text) => expect.stringContaining(text),
    ),
  );
  expect(review.findings).toMatchObject([
    { evidence: "reproduced", expectation: { path: "src/checkout.js", line: 4 } },
  ]);
  expect(review.findings[0]?.suggestion).toBeUndefined();
});

test("a fault in new code is reproduced although base lacks that code, but a slip in the test is not", async () => {
  const change = { "src/price.js": `${BUGGY_CHANGE["src/price.js"]}// Shipping is free from 50 on.\n` };
  const more = {
    expectation: { source: "document", path: "src/price.js", quote: "Shipping is free from 50 on." },
    problem: "shipping(50) returns 5.",
    fix: undefined,
  };
  const review = await verified(
    [
      asserting("price.shipping(1); assert.equal(price.shiping(50), 0)", more),
      asserting("assert.equal(price.shipping(50), 0)", more),
    ],
    { change },
  );
  expect(review.answers[0]).toContain("a name that does not exist");
  expect(review.findings).toMatchObject([{ evidence: "reproduced", test: { onBase: "absent" } }]);
});

test("a project that the proof could not install is not installed again for a test", async () => {
  const review = await verified([confirm()], { settings: "project: { install: exit 1 }" });
  expect(review.findings).toMatchObject([{ evidence: "reasoned" }]);
  expect(review.answers).toEqual(["Confirmed."]);
});
