import fc from "fast-check";
import { expect, test } from "vitest";
import { goRunnerChanges, goWithTestDependencies } from "../../../src/toolchains/go/go-files.js";
import { parseGoEvents } from "../../../src/toolchains/go/go-report.js";
import { projectLoader } from "../load-project.js";

const load = projectLoader();

const EVENTS = [
  { Action: "start" },
  { Action: "run", Test: "TestA" },
  { Action: "pass", Test: "TestA" },
  { Action: "run", Test: "TestB" },
  { Action: "output", Test: "TestB", Output: "    b_test.go:7: expected 2, got 3\n" },
  { Action: "fail", Test: "TestB" },
  { Action: "output", Output: "FAIL\n" },
  { Action: "fail" },
]
  .map((event) => JSON.stringify({ ...event, Package: "shop" }))
  .join("\n");

test("a new file's own tests can be run without the rest of its package", async () => {
  const { tests } = (await load({ "go.mod": "module shop\n" })).moduleIn();
  const cases = tests?.casesIn?.(
    "cart/new_test.go",
    "func helper() {}\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) {}",
  );
  expect(tests?.invocation({ tests: cases }, "/report").display).toMatch(/-run='\^\(TestA\|TestB\)\$' '?.\/cart/);
});

test("reads a whole report", () => {
  expect(parseGoEvents(EVENTS)).toMatchObject({
    state: "complete",
    tests: [
      { id: "shop.TestA", status: "passed" },
      { id: "shop.TestB", status: "failed", failure: { file: "b_test.go", line: 7, expected: "2", actual: "3" } },
    ],
  });
});

test("a report that is cut anywhere is cut off", () => {
  const isCutOff = (length: number) => parseGoEvents(EVENTS.slice(0, length)).state === "cut_off";
  fc.assert(fc.property(fc.integer({ min: 1, max: EVENTS.length - 1 }), isCutOff), { seed: 1, numRuns: 300 });
});

test("finds what a module uses by replacement or by import in a workspace", async () => {
  const { project } = await load({
    "go.work": "go 1.21\nuse (\n\t./api\n\t./core // shared\n\t./idle\n)\n",
    "api/go.mod": "module example.com/api\n",
    "api/api.go": 'package api\nimport _ "example.com/core/money"\n',
    "core/go.mod": "module example.com/core\n",
    "idle/go.mod": "module example.com/idle\n",
    "tool/go.mod": "\uFEFFmodule tool\r\nreplace example.com/api v1.0.0 => ../api\r\n",
    "core/testdata/go.mod": "module fixture\n",
  });
  expect(project.modules.map(({ folder }) => folder)).toEqual(["api", "core", "idle", "tool"]);
  expect(project.affectedBy(["core/money/money.go"]).map(({ folder }) => folder)).toEqual(["api", "core", "tool"]);
  expect(["core/a_test.go", "core/testdata/a.go", "core/go.sum"].map(project.roleOf)).toEqual([
    "test",
    "fixture",
    "manifest",
  ]);
});

test.each([
  [{ test: "CGO_ENABLED=0 go test -v -tags db ./app/..." }, "", "CGO_ENABLED=0 go test -tags=db ./app/..."],
  [{ test: "make test" }, "", "make test"],
  [{}, "Run `go test -run TestOne ./...` or `go test -race -short ./...`.", "go test -short ./..."],
])("takes over the declared command %j %s", async (settings, instructions, expected) => {
  const { moduleIn } = await load({ "go.mod": "module shop\n", "AGENTS.md": instructions }, { settings });
  expect(moduleIn().tests?.invocation({}, "/scratch/report").display).toBe(expected);
});

test("names a new TestMain and changed build tags, and nothing else", () => {
  const plain = "package a\n\nfunc TestA(t *testing.T) {}\n";
  expect(goRunnerChanges("a_test.go", undefined, `${plain}func TestMain(m *testing.M) {\n}\n`)).toHaveLength(1);
  expect(goRunnerChanges("a_test.go", plain, `//go:build never\n\n${plain}`)).toHaveLength(1);
  expect(goRunnerChanges("a_test.go", plain, `${plain}func TestMainMenu(t *testing.T) {}\n`)).toEqual([]);
});

test("takes over new requirements, and not raised versions", () => {
  const merged = goWithTestDependencies(
    "go.mod",
    "module a\nrequire lib v1.0.0\n",
    "module a\nrequire (\nlib v1.1.0\nassert v2.0.0\n)\n",
  );
  expect(merged).toBe("module a\nrequire lib v1.0.0\n\nrequire assert v2.0.0\n");
});
