import fc from "fast-check";
import { expect, test } from "vitest";
import { readOperatorFile, readRepositoryFile, resolveSettings } from "../../src/config/settings-files.js";
import { savedForms } from "../support/saved-forms.js";

const operatorOf = (text: string | Buffer) => readOperatorFile(Buffer.from(text), "config.yml");
const repositoryOf = (text: string) => readRepositoryFile(Buffer.from(text), ".pullwright.yml");

test.for(savedForms("budget:\n  usd: 3\nproject:\n  test: echo café\n"))("reads %s", ([, bytes]) => {
  expect(operatorOf(bytes)).toEqual({ budget: { usd: 3 }, project: { test: "echo café" } });
});

test("names a no-break space that the shell would take for part of a word", () => {
  expect(() => repositoryOf("project: { test: npm\u00A0test }")).toThrow(/project\.test: .*no-break space/);
  expect(() => repositoryOf("project: { test: grep '1\u00A0€' out }")).not.toThrow();
});

test.each([
  "budget:\n  usd:\u00A03\n  steps: 5",
  "budget:\n  usd:\u00A03",
  "budget:\n\u00A0\u00A0usd: 3",
  "budget:\n  -\u00A0usd",
])("names a no-break space that breaks or bends the YAML: %j", (text) => {
  expect(() => operatorOf(text)).toThrow(
    expect.objectContaining({ cure: expect.stringContaining("Line 2 holds a no-break space") }),
  );
});

test("keeps a no-break space within a value", () => {
  expect(repositoryOf("project:\n  variables:\n    NOTE: Prix:\u00A03")).toEqual({
    project: { variables: { NOTE: "Prix:\u00A03" } },
  });
});

test("keeps every digit of a text that looks like a number", () => {
  expect(repositoryOf("budget: { usd: 2.50 }\nproject: { variables: { GO: 1.20, PIN: 007 } }")).toEqual({
    budget: { usd: 2.5 },
    project: { variables: { GO: "1.20", PIN: "007" } },
  });
});

test("refuses a document that holds itself", () => {
  expect(() => repositoryOf("project: &a { modules: { x: *a } }")).toThrow(/project\.modules\.x: Unrecognized key/);
});

test("reads keys and values as people type them, and leaves their own names alone", () => {
  const typed = `
    Budget: { USD: "2.5", proof_attempts: 1 }
    proof: { Suite: Impacted, require-proven: Yes }
    delivery: { signOff: no }
    models: { strong: anthropic/Some-Model }
    sandbox:
    project: { variables: { Port_Number: eighty } }`;
  expect(operatorOf(typed)).toEqual({
    budget: { usd: 2.5, proofAttempts: 1 },
    proof: { suite: "impacted", requireProven: true },
    delivery: { signOff: false },
    models: { strong: ["anthropic/Some-Model"] },
    project: { variables: { Port_Number: "eighty" } },
  });
  expect(operatorOf("# only a comment\n")).toEqual({});
});

test.for([
  ["budget: { usd: -1 }", /budget\.usd/],
  ["budget: { usd: '1,5' }", /budget\.usd/],
  ["bugdet: {}", /bugdet/],
  ["budget: { usd: 1, USD: 2 }", /usd twice/],
  ["budget:\n\tusd: 1", /line 2/],
  ["delivery: { branch: '{name}' }", /placeholders/],
  ["- a list", /top level/],
  [`# ${"x".repeat(300_000)}`, /larger than 256 KB/],
] as const)("names what is wrong, case %$", ([text, cause]) => {
  expect(() => operatorOf(text)).toThrow(cause);
});

test("a repository cannot choose models, hosts or readable folders", () => {
  expect(() => repositoryOf("sandbox: { allowedHosts: [example.com] }")).toThrow(/sandbox/);
  expect(() => repositoryOf("models: { strong: [a/b] }")).toThrow(/models/);
});

test("a repository can tighten a limit and never loosen it", () => {
  const maybe = <Value>(values: fc.Arbitrary<Value>) => fc.option(values, { nil: undefined });
  const layer = fc.record({
    budget: fc.record({ usd: maybe(fc.integer({ min: 1, max: 50 })) }),
    proof: fc.record({ requireProven: maybe(fc.boolean()) }),
  });
  fc.assert(
    fc.property(layer, layer, (operator, repository) => {
      const { budget, proof } = resolveSettings({ operator, repository });
      expect(budget.usd).toBe(Math.min(operator.budget.usd ?? 20, repository.budget.usd ?? Number.POSITIVE_INFINITY));
      expect(proof.requireProven).toBe(Boolean(operator.proof.requireProven || repository.proof.requireProven));
    }),
    { seed: 1 },
  );
});

test.for([
  ["/home/dev/acme/shop", "make check"],
  ["https://forge.example/Acme/shop.git", "make check"],
  ["git@forge.example:acme/shop.git", "make check"],
  ["/home/dev/not-acme/shop", "their test"],
])("the operator's settings for a repository win over its own: %s", ([location, command]) => {
  const operator = operatorOf('repositories: { "acme/*": { project: { test: make check } } }');
  const repository = repositoryOf("project: { test: their test, lint: their lint }");
  expect(resolveSettings({ operator, repository, location }).project).toMatchObject({
    test: command,
    lint: "their lint",
  });
});
