import { posix } from "node:path";
import type { TestSelection } from "../../domain/test-run.js";
import { shellQuote } from "../../domain/text.js";
import { readAsset } from "../assets.js";
import { selectedFiles } from "../reports/command-runner.js";
import type { TestRunner } from "../toolchain.js";
import type { GoTestCommand } from "./go-command.js";
import { parseDirectives, subjectsOf } from "./go-mod.js";
import { parseGoEvents } from "./go-report.js";

export function goRunner(folder: string, command: GoTestCommand): TestRunner {
  return {
    name: "go test",
    casesIn: (file, content) =>
      [...content.matchAll(/^func +((?:Test|Example|Fuzz)\w*)/gm)].map(([, name = ""]) => ({
        id: name,
        name,
        file,
        status: "passed",
      })),
    invocation(selection, reportFolder) {
      const start = [...command.assignments, "go test"].join(" ");
      const rest = [...command.flags, ...narrowing(selection, folder, command)].join(" ");
      const at = (name: string) => `${reportFolder}/${name}`;
      return {
        display: `${start} ${rest}`,
        // Vet is a check of its own: here its findings would keep a package's tests from running.
        script: `${start} -json -count=1 -vet=off -exec 'bash ${at("run.sh")}' ${rest} > ${at("events")} 2> ${at("errors")}
status=$?
grep -rEo --include='*_test.go' --exclude-dir=vendor '^func +(Test|Example|Fuzz)[^ ([]*' . > ${at("declarations")}
cat ${at("errors")}
${SUMMARY} ${at("events")}
exit $status`,
        files: { [at("run.sh")]: readAsset("go/run-test-binary.sh") },
        async readReport(workspace, result) {
          const read = async (path: string) => (await workspace.readFile(path))?.toString() ?? "";
          const fileOf = locator(folder, await read(posix.join(folder, "go.mod")), await read(at("declarations")));
          const report = parseGoEvents(await read(at("events")), { folder, fileOf, errors: await read(at("errors")) });
          return result.stoppedBy || result.exitCode > 128 ? { ...report, state: "cut_off" } : report;
        },
      };
    },
  };
}

/** Prints the lines of a plain `go test`, for whoever reads the output. */
const SUMMARY = String.raw`sed -nE 's/\\t/ /g; s/.*"Output":"((ok |FAIL |--- FAIL|panic: |[^ ]+\.go:).*)\\n"[,}].*/\1/p'`;

/** A file selects its package, since a package's test files are compiled as one and share suites and helpers. */
function narrowing(selection: TestSelection, folder: string, command: GoTestCommand): readonly string[] {
  const folders = new Set(selectedFiles(selection, folder).map((file) => posix.dirname(file)));
  if (folders.size === 0) return command.packages;
  const packages = [...folders].map((name) => shellQuote(name === "." ? name : `./${name}`));
  if (selection.files?.length) return packages;
  const names = new Set(selection.tests?.map((test) => test.name.split("/")[0]));
  return [`-run=${shellQuote(`^(${[...names].join("|")})$`)}`, ...packages];
}

function locator(folder: string, goMod: string, declarations: string) {
  const [modulePath = ""] = subjectsOf(parseDirectives(goMod), "module");
  const files = new Map<string, string>();
  for (const [, file = "", test] of declarations.matchAll(/^(.+_test\.go):func +(.+)$/gm)) {
    files.set(`${posix.join(modulePath, posix.dirname(file))} ${test}`, posix.join(folder, file));
  }
  return (importPath: string, test: string) => files.get(`${importPath} ${test}`);
}
