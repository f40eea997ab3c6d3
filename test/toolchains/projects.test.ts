import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { projectSettings } from "../../src/config/project-settings.js";
import { shellQuote } from "../../src/domain/text.js";
import { quotedCommands } from "../../src/toolchains/instruction-commands.js";
import { shellSteps } from "../../src/toolchains/shell-steps.js";
import { changesOf, manifest, nodeTest, projectLoader, statusesOf } from "./load-project.js";

const load = projectLoader();
const tested = (fields: object = {}) => manifest({ scripts: { test: "node --test" }, ...fields });

describe("commands", () => {
  const ci = { ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - run: npx mocha ci\n" };
  const gitlab = { ".gitlab-ci.yml": "unit:\n  script:\n    - npm ci\n    - npx mocha lab\n" };
  const scripted = { ...ci, "package.json": manifest({ scripts: { test: "jest" } }) };
  const instructed = { ...scripted, "Agents.md": "\uFEFFNever run `npx mocha`.\r\nTest with `npx vitest run`.\r\n" };

  test.each([
    ["settings", instructed, { test: "node --test" }, "node --test"],
    ["instructions", instructed, {}, "vitest run"],
    ["the manifest", scripted, {}, "jest"],
    ["GitHub", { ...ci, "package.json": "{}" }, {}, "mocha ci"],
    ["GitLab", { ...gitlab, "package.json": "{}" }, {}, "mocha lab"],
    ["settings, beside a manifest", scripted, { test: "make check" }, "make check"],
  ])("come from %s", async (_, files, settings, display) => {
    const { project } = await load(files, { settings });
    expect(project.modules.map((module) => module.tests?.invocation({}, "/r").display)).toEqual([display]);
  });

  test.each([
    ["npx mocha unit", ["mocha unit", "go test ./..."]],
    ["go test -tags=db ./...", ["node --test", "go test -tags=db ./..."]],
  ])("in a shared folder, `%s` goes to its own toolchain only", async (command, displays) => {
    const files = { "package.json": tested(), "go.mod": "module example.com/app\n", "app_test.go": "package app\n" };
    const { project } = await load(files, { settings: { test: command } });
    expect(project.modules.map((module) => module.tests?.invocation({}, "/r").display)).toEqual(displays);
  });

  test("follow a cd in a shell block", () => {
    expect(quotedCommands("```sh\ncd web && npm test\nmake\n```\n```js\nrun()\n```", ".")).toEqual([
      { folder: "web", line: "npm test" },
      { folder: ".", line: "make" },
    ]);
  });

  test("keep quoted words whole", () => {
    const words = fc.array(fc.string(), { maxLength: 5 });
    const property = fc.property(words, (args) => {
      const steps = shellSteps(`run ${args.map(shellQuote).join(" ")} && next`);
      expect(steps.map((step) => step.words.map(({ value }) => value))).toEqual([["run", ...args], ["next"]]);
    });
    fc.assert(property, { seed: 1 });
  });
});

test("a monorepo's change affects its holders, their dependants and the sharers of a root file", async () => {
  const { project } = await load(
    {
      "package.json": manifest({ workspaces: ["packages/*"], scripts: { test: "npm test --workspaces" } }),
      "packages/core/package.json": tested({ name: "core" }),
      "packages/web/package.json": tested({ name: "web", dependencies: { core: "*" } }),
      "packages/cli/package.json": tested({ name: "cli" }),
      "examples/demo/package.json": tested(),
      "packages/core/test/fixtures/package.json": "{",
    },
    { settings: { modules: { "packages/cli": { dependsOn: ["schema"] } } } },
  );
  const affected = (path: string) => project.affectedBy([path]).flatMap(({ tests, folder }) => (tests ? folder : []));
  const all = ["packages/cli", "packages/core", "packages/web"];
  expect(project.modules.map(({ folder }) => folder)).toEqual([".", ...all]);
  expect(affected("packages/core/index.js")).toEqual(["packages/core", "packages/web"]);
  expect(affected("schema/api.json")).toEqual(["packages/cli"]);
  expect(affected("package-lock.json")).toEqual(all);
  expect(affected("tsconfig.base.json")).toEqual(all);
  expect(affected("README.md")).toEqual([]);
});

test("a stale committed build is rebuilt, and stays out of the change", async () => {
  const { moduleIn, open, notices } = await load({
    "package.json": manifest({ main: "dist/a.js", scripts: { build: "cp src/a.js dist/", test: "node --test" } }),
    "src/a.js": "module.exports = 1;",
    "dist/a.js": "module.exports = 2;",
    "test/a.test.js": nodeTest("is two", 'assert.equal(require(".."), 2);'),
  });
  const workbench = await open();
  expect(statusesOf(await workbench.runTests(moduleIn(), {}))).toEqual({ "test/a.test.js > is two": "failed" });
  await workbench.workspace.writeFile("src/a.js", "module.exports = 1 + 1;");
  expect(statusesOf(await workbench.runTests(moduleIn(), {}))).toEqual({ "test/a.test.js > is two": "passed" });
  expect((await workbench.workspace.changes()).map(({ path }) => path)).toEqual(["src/a.js"]);
  expect(notices).toEqual([{ kind: "warning", text: expect.stringContaining("dist/a.js") }]);
});

test("a broken module and a failed set-up block nothing else", async () => {
  const { moduleIn, open } = await load(
    {
      "broken/package.json": "{",
      "stuck/package.json": tested(),
      "fine/package.json": tested(),
      "fine/a.test.js": nodeTest("sees its variable", 'assert.equal(process.env.PORT, "8080");'),
    },
    { settings: { variables: { PORT: 8080 }, modules: { stuck: { setup: "echo no schema; exit 3" } } } },
  );
  const workbench = await open();
  await expect(workbench.prepare(moduleIn("broken"))).rejects.toThrow("broken/package.json is not a valid JSON");
  expect((await workbench.runTests(moduleIn("stuck"), {})).loadErrors[0]?.message).toContain("no schema");
  expect((await workbench.runTests(moduleIn("fine"), {})).tests).toMatchObject([{ status: "passed" }]);
});

test("the fingerprint follows dependencies and not sources", async () => {
  const { project, moduleIn } = await load({ "package.json": tested() });
  const after = (files: Record<string, string>) => project.fingerprint(moduleIn(), changesOf(files));
  expect(await after({ "a.js": "1" })).toBe(await after({}));
  expect(await after({ "package.json": tested({ version: "2.0.0" }) })).toBe(await after({}));
  expect(await after({ "package.json": tested({ dependencies: { a: "1" } }) })).not.toBe(await after({}));
});

test("an unknown service needs a command and a port", () => {
  expect(() => projectSettings.parse({ services: { kafka: null } })).toThrow("Give it a command and a port");
});
