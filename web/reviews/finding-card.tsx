import type { Fate, FindingRecord } from "../../src/domain/posted-finding.js";
import type { Category, Evidence, Finding, Severity } from "../../src/domain/review.js";
import { repoName, sentence } from "../core/format.js";
import { Badge, Code, type Mark, OutLink, type Parent, Prose, When } from "../ui/parts.js";

const SEVERITIES: Readonly<Record<Severity, Mark>> = {
  critical: ["bad", "alert", "Critical"],
  high: ["bad", "alert", "High"],
  medium: ["warn", "alert", "Medium"],
  low: ["plain", "dot", "Low"],
};
const EVIDENCE: Readonly<Record<Evidence, string>> = {
  reproduced: "Reproduced by a test",
  deterministic: "Found with no model",
  reasoned: "Confirmed by reading",
};
const FATES: Readonly<Record<Fate, Mark>> = {
  open: ["info", "clock", "Open"],
  addressed: ["good", "check", "Addressed"],
  dismissed: ["plain", "cross", "Dismissed"],
  ignored: ["plain", "minus", "Merged as it stood"],
  restored: ["plain", "undo", "Restored"],
  lapsed: ["plain", "minus", "Lapsed"],
};

export const categoryName = (category: Category): string =>
  category === "api_misuse" ? "API misuse" : sentence(category);

interface Props extends Parent {
  readonly finding: Finding;
  readonly posted?: FindingRecord;
  readonly open?: boolean;
}

export function FindingCard({ finding, posted, open, children }: Props) {
  const { title, path, line, severity, category, evidence, advisory, problem } = finding;
  return (
    <article class="card finding">
      <header class="row-head">
        <h2>{title}</h2>
        <span class="controls">
          <Badge mark={SEVERITIES[severity]} />
          {posted && <Badge mark={FATES[posted.fate]} />}
          {children}
        </span>
      </header>
      <ul class="facts">
        <li>
          <code>
            {path}:{line}
          </code>
        </li>
        <li>{categoryName(category)}</li>
        <li>{EVIDENCE[evidence]}</li>
        {!advisory && <li>Blocking</li>}
        {posted?.liked && <li>Liked</li>}
        {posted && (
          <li>
            <OutLink href={posted.pullRequest.url}>
              {repoName(posted.repo)}#{posted.pullRequest.number}
            </OutLink>
          </li>
        )}
        {posted && !open && (
          <li>
            <a href={`/runs/${posted.runId}`}>
              Reviewed <When time={posted.postedAt} />
            </a>
          </li>
        )}
      </ul>
      <Prose text={problem} />
      {posted?.dismissal && (
        <blockquote>
          <Prose
            text={`Dismissed by ${posted.dismissal.by}${posted.dismissal.reason ? `: ${posted.dismissal.reason}` : "."}`}
          />
        </blockquote>
      )}
      <details open={open}>
        <summary>Evidence</summary>
        <Grounds finding={finding} />
      </details>
    </article>
  );
}

function Grounds({ finding: { impact, howToCheck, snippet, expectation, test, suggestion } }: Pick<Props, "finding">) {
  return (
    <div class="stack">
      <div class="halves">
        <div>
          <h3>Why it matters</h3>
          <Prose text={impact} />
        </div>
        <div>
          <h3>How to check</h3>
          <Prose text={howToCheck} />
        </div>
      </div>
      {snippet && <Code label="The code" text={snippet} />}
      {expectation && (
        <Code
          label={`Expected by the ${expectation.source}${expectation.path ? `, ${expectation.path}` : ""}`}
          text={expectation.quote}
        />
      )}
      {test && <Code label={`The test, ${test.path}`} text={test.content} />}
      {test && <Code label={`What ${test.command} said`} text={test.failure} />}
      {suggestion && (
        <Code
          label={`Suggested fix, ${suggestion.tested ? "tested" : "not tested"}`}
          text={suggestion.replacement || "(Delete these lines.)"}
        />
      )}
    </div>
  );
}
