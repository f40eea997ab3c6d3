import { expect, it, onTestFinished } from "vitest";
import { impactedTests } from "../../src/codebase/impacted-tests.js";
import { projectSettings } from "../../src/config/project-settings.js";
import type { FileChange } from "../../src/domain/change.js";
import { temporaryFolder } from "../support/folders.js";
import { createParts } from "../support/parts.js";
import { createRepository } from "../support/repositories.js";

const FILES = {
  "web/package.json": '{ "name": "web", "scripts": { "test": "node --test" } }',
  "web/README.md": "",
  "web/src/money.js": "",
  "web/src/cart/index.js": 'import "../money.js";',
  "web/src/user.js": "",
  "web/src/tax/rate.js": "",
  "web/test/a-report.test.js": 'import "../src/tax/rate.js";',
  "web/test/tax/invoice.test.js": 'import "../../src/tax/rate.js";',
  "web/test/money.test.js": "",
  "web/test/prices.test.js": 'const money = require("../src/money");',
  "web/test/checkout.test.js": 'import { cart } from "../src/cart";',
  "web/test/login.test.js": 'import "../src/user.js"; read("people.json");',
  "web/test/fixtures/people.json": "[]",
  "api/pyproject.toml": '[project]\nname = "api"\nversion = "1"\n',
  "api/src/api/__init__.py": "",
  "api/src/api/money.py": "",
  "api/src/api/orders.py": "from .money import round_up\n",
  "api/tests/conftest.py": "",
  "api/tests/test_billing.py": "from api import (\n    money,\n)\n",
  "api/tests/test_checkout.py": "import api.orders\n",
  "api/tests/test_other.py": "import json\n",
  "cli/go.mod": "module example.com/cli\n\ngo 1.21\n",
  "cli/flags/parse.go": "package flags\n",
  "cli/flags/all_test.go": "package flags\n",
  "cli/main_test.go": 'package main\n\nimport (\n\t"example.com/cli/flags"\n)\n',
  "cli/log/log_test.go": "package log\n",
};

async function open(folder: string) {
  const { git, projects, codebases } = createParts(temporaryFolder());
  const repository = await git.open(folder);
  onTestFinished(async () => {
    await codebases.close();
    await repository.close();
  });
  const { commit } = await repository.pin();
  const settings = projectSettings.parse({});
  const project = await projects.load({ repository, baseCommit: commit, settings, trust: "trusted", onNotice() {} });
  return { project, codebase: await codebases.open({ repository, commit }) };
}

it("selects by name, import, package and mention, likeliest first, within the affected modules", async () => {
  const { project, codebase } = await open(createRepository(FILES).folder);
  const expected = {
    "web/src/money.js": ["web/test/prices.test.js", "web/test/money.test.js", "web/test/checkout.test.js"],
    "web/src/tax/rate.js": ["web/test/tax/invoice.test.js", "web/test/a-report.test.js"],
    "web/test/login.test.js": ["web/test/login.test.js"],
    "web/test/deleted.test.js": [],
    "web/test/fixtures/people.json": ["web/test/login.test.js"],
    "web/README.md": [],
    "api/src/api/money.py": ["api/tests/test_billing.py", "api/tests/test_checkout.py"],
    "api/tests/conftest.py": ["api/tests/test_billing.py", "api/tests/test_checkout.py", "api/tests/test_other.py"],
    "cli/flags/parse.go": ["cli/flags/all_test.go", "cli/main_test.go"],
  };

  const selected: Record<string, string[]> = {};
  for (const path of Object.keys(expected))
    selected[path] = await impactedTests({ codebase, project, changedPaths: [path] });

  expect(selected).toEqual(expected);
});

it("narrows a suite that imports one built package by the names used, the edit and history", async () => {
  const using = (name: string) => `import { ${name} } from "shapes";\n${name}();\n`;
  const source = createRepository({
    "package.json": '{ "name": "shapes", "main": "dist/shapes.js", "scripts": { "test": "node --test" } }',
    "src/Shapes.js": 'export * from "./round.js";\nexport * from "./flat.js";\n',
    "src/round.js": "export function circle() {}\nexport function sphere() {}\n",
    "src/flat.js": "export function square() {}\n",
    "src/inner.js": "",
    "test/a.test.js": using("circle"),
    "test/b.test.js": using("sphere"),
    ...Object.fromEntries(Array.from({ length: 38 }, (_, n) => [`test/n${n}.test.js`, using("square")])),
  });
  source.commit({ "src/inner.js": "// Mended.", "test/n7.test.js": using("square").repeat(2) });
  const { project, codebase: before } = await open(source.folder);
  const select = (path: string, changes: FileChange[] = []) =>
    impactedTests({ codebase: before.withChanges(changes), before, project, changedPaths: [path] });
  const content = Buffer.from("export function circle() {}\nexport function sphere() { return 1; }\n");
  const path = "src/round.js";

  expect((await select(path)).slice(0, 2)).toEqual(["test/a.test.js", "test/b.test.js"]);
  expect((await select(path, [{ path, mode: "100644", content }]))[0]).toBe("test/b.test.js");
  expect((await select(path, [{ path, deleted: true }])).slice(0, 2)).toEqual(["test/a.test.js", "test/b.test.js"]);
  expect(await select("src/inner.js")).toEqual(["test/n7.test.js"]);
  expect(await select("src/flat.js")).toHaveLength(8);
});
