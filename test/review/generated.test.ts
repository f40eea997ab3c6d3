import { expect, test } from "vitest";
import { refuseGenerated } from "../../src/policy/changes/regenerate.js";
import { policyOutcome } from "../../src/review/findings/deterministic.js";

const FILE = { path: "api/api.pb.go", source: "api.proto", command: "make api" };
const CONFIGURED = [{ paths: ["api/*.pb.go"], source: FILE.source, command: FILE.command }];

test.each([
  ["a configured generator that writes something else is a finding", CONFIGURED, "wrote something else.", 1],
  ["one that could not run is only a risk", CONFIGURED, "exited with 127.", 0],
  ["one that was guessed is only a risk", [], "wrote something else.", 0],
])("%s", (_, generators, outcome, count) => {
  const concern = refuseGenerated(FILE, `In a fresh sandbox, the generator ${outcome}`);
  const { findings, risks } = policyOutcome([concern], { generators });
  expect([findings.length, risks.length]).toEqual([count, 1 - count]);
});
