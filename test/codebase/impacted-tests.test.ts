import { expect, it } from "vitest";
import { impactedTests } from "../../src/codebase/impacted-tests.js";
import { projectSettings } from "../../src/config/project-settings.js";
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

it("selects by name, import, package and mention, nearest first, within the affected modules", async () => {
  const { git, projects, codebases } = createParts(temporaryFolder());
  const repository = await git.open(createRepository(FILES).folder);
  const { commit: baseCommit } = await repository.pin();
  const project = await projects.load({
    repository,
    baseCommit,
    settings: projectSettings.parse({}),
    trust: "trusted",
    onNotice() {},
  });
  const codebase = await codebases.open({ repository, commit: baseCommit });
  const expected = {
    "web/src/money.js": ["web/test/money.test.js", "web/test/prices.test.js", "web/test/checkout.test.js"],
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
  await codebases.close();
  await repository.close();

  expect(selected).toEqual(expected);
});
