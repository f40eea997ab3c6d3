import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test.for([
  ["config", read("deploy/config.yml"), "budget: { usd: -1 }"],
  ["repository", "project: { test: make check }\nbudget: { usd: 5 }", "models: { strong: [a/b] }"],
  ["campaign", read("examples/campaigns/dependency-upgrade.yml"), "name: no-title"],
])("the editors' schema for a %s takes a right file and refuses a wrong one", ([name, right = "", wrong = ""]) => {
  const accepts = new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(read(`schemas/${name}.json`)));
  expect([accepts(parse(right)), accepts.errors]).toEqual([true, null]);
  expect(accepts(parse(wrong))).toBe(false);
});
