import type { Proof, ProofCheck, ProofFinding } from "../../src/domain/proof.js";
import { CHECK_TITLES, TREE_LABELS } from "../../src/domain/proof-words.js";
import type { RunStory } from "../../src/domain/run-story.js";
import { duration, sentence } from "../core/format.js";
import { VERDICTS } from "../ui/marks.js";
import { Badge, Bullets, Card, Code, type Mark, Prose, Scroller } from "../ui/parts.js";
import { Empty } from "../ui/states.js";
import { TableHead } from "../ui/table-head.js";

const MOST_TESTS = 50;
const OUTCOMES: Readonly<Record<ProofCheck["outcome"], Mark>> = {
  passed: ["good", "check", "Passed"],
  failed: ["bad", "cross", "Failed"],
  not_run: ["plain", "minus", "Not run"],
};
/** That check informs the reader, and decides no verdict. */
const NOT_ALL: Mark = ["warn", "alert", "Not all"];

const some = (tests: readonly string[]): readonly string[] =>
  tests.length > MOST_TESTS ? [...tests.slice(0, MOST_TESTS), `and ${tests.length - MOST_TESTS} more`] : tests;

export const Outdated = () => (
  <p class="notice tone-warn">
    The files have changed since the last proof, which says nothing of them as they are now.
  </p>
);

export function ProofTab({ proof, risks }: Pick<RunStory, "proof" | "risks">) {
  if (!proof) {
    return (
      <Card>
        <Empty icon="shield" title="No proof has run">
          <p>
            Once there is a change, the harness runs its tests on the base and on the change, each in a fresh sandbox.
          </p>
        </Empty>
      </Card>
    );
  }
  return (
    <>
      {proof.outdated && <Outdated />}
      <Card title="Verdict" aside={<Badge mark={VERDICTS[proof.verdict]} />} flush>
        <ul class="rows">
          <li class="plain-row">
            <Prose text={proof.reason} />
          </li>
          {proof.checks.map(({ name, outcome, summary }) => (
            <li key={name}>
              <div class="row-head">
                <strong>{CHECK_TITLES[name]}</strong>
                <Badge mark={name === "each_hunk_needed" && outcome === "failed" ? NOT_ALL : OUTCOMES[outcome]} />
              </div>
              <Prose text={summary} />
            </li>
          ))}
        </ul>
      </Card>
      <Card title="Evidence">
        <div class="stack">
          <Bullets title="Fail before, pass after" items={some(proof.failToPass)} code />
          {findingsOf(proof).map(([title, findings]) => (
            <Findings key={title} title={title} findings={findings} />
          ))}
          <Bullets title="Already failing on the base" items={some(proof.alreadyFailing)} code />
          <Bullets title="Flaky" items={some(proof.flaky)} code />
          <Bullets title="Not run" items={proof.notRun} />
          <Bullets title="Risks" items={risks} />
          <Code label="To repeat this proof" text={proof.repeat} />
        </div>
      </Card>
      <Commands runs={proof.runs} />
    </>
  );
}

const findingsOf = (proof: Proof): (readonly [string, readonly ProofFinding[]])[] => [
  ["Broken tests", proof.broken.map(({ id, failure }) => ({ subject: id, reason: "", detail: failure?.message }))],
  ["Broken commands", proof.brokenCommands],
  ["Lost tests", proof.lost],
  ["Bent tests", proof.bent],
  ["What kept it from a conclusion", proof.blockers],
  ["Proves nothing", proof.provesNothing],
];

function Findings({ title, findings }: { title: string; findings: readonly ProofFinding[] }) {
  if (findings.length === 0) return null;
  return (
    <div>
      <h3>
        {title} ({findings.length})
      </h3>
      <ul class="bullets">
        {findings.slice(0, MOST_TESTS).map(({ subject, reason, detail }) => (
          <li key={subject + reason}>
            <code>{subject}</code> {reason}
            {detail && <Code label="Output" text={detail} />}
          </li>
        ))}
      </ul>
    </div>
  );
}

const Commands = ({ runs }: Pick<Proof, "runs">) => (
  <Card title="What the harness ran" flush>
    <Scroller label="Commands of the proof">
      <table class="tall">
        <TableHead words={["Tree", "Command", "Result"]} numbers={["Time"]} />
        <tbody>
          {runs.map(({ tree, command, folder, summary, exitCode, durationMs, reused }, index) => (
            <tr key={index}>
              <th scope="row">{sentence(TREE_LABELS[tree])}</th>
              <td class="wraps">
                <code>{command}</code>
                {folder !== "." && ` in ${folder}`}
              </td>
              <td class="wraps">
                {summary} <span class="muted">(exit {exitCode})</span>
              </td>
              <td class="number muted">{reused ? "Stored" : duration(durationMs)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  </Card>
);
