import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { completionScript } from "../../src/cli/program/completion.js";
import { createProgram } from "../../src/cli/program/program.js";

const script = completionScript(createProgram(), "bash");
const PRESS_TAB = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pullwright; echo "${COMPREPLY[@]}"';

test.for([
  ["ru", "run runs"],
  ["runs appr", "approve"],
  ["--config runs.yml runs sh", "show"],
  ["verify --he", "--head --help"],
  ["runs list --js", "--json"],
  ["serve --log-format ", "text json"],
  ["completion z", "zsh"],
  ["--config r", ""],
  ["run ti", ""],
])("bash completes `pullwright %s` with `%s`", ([typed, expected]) => {
  const input = `${script}\n${PRESS_TAB}`;
  const output = execFileSync("bash", ["-s", "pullwright", ...typed.split(" ")], { input, encoding: "utf8" });
  expect(output.trim()).toBe(expected);
});
