import type { AnthropicRequest } from "./fake-anthropic.js";
import type { FakeAnswer } from "./fake-model-server.js";
import { call } from "./scripted-fix.js";

const price = (condition: string, rest = "") => `/** Orders of 100 or more get a tenth off. */
export function discounted(total) {
  if (${condition}) return total * 0.9;
  return total;
}
${rest}`;
const SHIPPING = "\nexport const shipping = (total) => (total > 50 ? 0 : 5);\n";

export const priceTest = (name: string, assertion: string) =>
  `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport * as price from "../src/price.js";\n\ntest("${name}", () => {\n  ${assertion};\n});\n`;

/** A correct project whose one test does not try the boundary. */
export const SHOP = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/price.js": price("total >= 100"),
  "src/checkout.js":
    'import { discounted } from "./price.js";\n\nexport function checkout(cart) {\n  return discounted(cart.total);\n}\n',
  "test/price.test.js": priceTest("takes a tenth off a large order", "assert.equal(price.discounted(200), 180)"),
};
/** Adds `shipping`, and in passing breaks the boundary on line 3. */
export const BUGGY_CHANGE = { "src/price.js": price("total > 100", SHIPPING) };
/** The same change without the fault. */
export const MENDED_CHANGE = { "src/price.js": price("total >= 100", SHIPPING) };

export const CANDIDATE = {
  path: "src/price.js",
  line: 3,
  category: "correctness",
  severity: "high",
  title: "An order of exactly 100 loses its discount",
  problem: "discounted(100) returns 100, but should return 90.",
  impact: "Customers at the threshold are overcharged.",
};

export const report = (candidates: readonly object[], more: object = {}) =>
  call("report_candidates", { overview: "Adds a shipping fee.", candidates, ...more });

export const confirm = (changes: object = {}) =>
  call("confirm", {
    title: CANDIDATE.title,
    problem: CANDIDATE.problem,
    impact: CANDIDATE.impact,
    severity: CANDIDATE.severity,
    howToCheck: "Call discounted(100).",
    expectation: { source: "document", path: "src/price.js", quote: "Orders of 100 or more get a tenth off." },
    test: {
      path: "test/boundary.test.js",
      content: priceTest("discounts 100", "assert.equal(price.discounted(100), 90)"),
    },
    fix: { line: 3, endLine: 3, replacement: "  if (total >= 100) return total * 0.9;" },
    ...changes,
  });

export const dismiss = (outcome = "refuted") => call("dismiss", { outcome, reason: "It cannot happen." });

type Call = ReturnType<typeof call>;
/** One call a turn. The last is repeated for as long as it is asked for. */
type Part = readonly Call[] | ((request: AnthropicRequest) => FakeAnswer | Promise<FakeAnswer>);

export const openingOf = ({ body }: AnthropicRequest): string => body.messages[0]?.content[0]?.text ?? "";

export function roleOf({ body }: AnthropicRequest): "find" | "verify" | "summarise" | undefined {
  const offers = (name: string) => body.tools?.some((tool) => tool.name === name);
  if (offers("report_candidates")) return "find";
  if (offers("confirm")) return "verify";
  return offers("summarise") ? "summarise" : undefined;
}

/** By default it reports the fault of BUGGY_CHANGE whenever it is shown that line as added, and reproduces it. */
export function reviewing(parts: { find?: Part; verify?: Part; summarise?: Part; other?: Part } = {}) {
  const {
    find = (request) => ({ calls: [report(/^\+3\t.*total > 100/m.test(openingOf(request)) ? [CANDIDATE] : [])] }),
    verify = [confirm()],
    summarise = [call("summarise", { summary: "Adds a shipping fee of 5 below 50.", risks: ["Totals change."] })],
    other = () => ({ status: 400 }),
  } = parts;
  return (request: AnthropicRequest) => {
    const part = { find, verify, summarise, other }[roleOf(request) ?? "other"];
    return typeof part === "function"
      ? part(request)
      : { calls: [part[Math.min(request.turn, part.length - 1)] as Call] };
  };
}
