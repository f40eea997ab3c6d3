import type { Decision } from "../../src/domain/policy.js";
import type { RunStory } from "../../src/domain/run-story.js";
import { moment, sentence } from "../core/format.js";
import { Badge, Card, type Mark, Prose } from "../ui/parts.js";
import { Empty } from "../ui/states.js";

const DECISIONS: Readonly<Record<Decision, Mark>> = {
  allow: ["good", "check", "Allowed"],
  ask: ["warn", "lock", "Asked a person"],
  deny: ["bad", "cross", "Denied"],
};

export function PolicyTab({ story: { decisions, approvals } }: { readonly story: RunStory }) {
  if (decisions.length + approvals.length === 0) {
    return (
      <Card>
        <Empty icon="lock" title="Policy has had nothing to say">
          <p>Every command, edit and commit is judged. One that is refused or needs approval is listed here.</p>
        </Empty>
      </Card>
    );
  }
  return (
    <>
      {approvals.length > 0 && (
        <Card title="Approvals" flush>
          <ul class="rows">
            {approvals.map(({ by, at, reason }) => (
              <li key={at}>
                <div class="row-head">
                  <strong>{by}</strong>
                  <span class="stat-note">{moment(at)}</span>
                </div>
                <Prose text={reason} />
              </li>
            ))}
          </ul>
        </Card>
      )}
      <Card title="Decisions" flush>
        <ul class="rows">
          {decisions.map(({ seq, at, about, decision, concerns }) => (
            <li key={seq}>
              <div class="row-head">
                <span>
                  <Badge mark={DECISIONS[decision]} />{" "}
                  <code class="strong">{about.replace(/^([0-9a-f]{12})[0-9a-f]{28,}$/, "commit $1")}</code>
                </span>
                <span class="stat-note">{moment(at)}</span>
              </div>
              {concerns.length === 0 && <p class="prose">No rule had anything against it.</p>}
              {concerns.map(({ rule, message, approvedBy }) => (
                <Prose
                  key={message}
                  text={`${sentence(rule)} rule: ${message}${approvedBy ? `\nApproved by ${approvedBy}.` : ""}`}
                />
              ))}
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}
