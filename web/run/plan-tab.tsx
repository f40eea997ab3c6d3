import type { ChosenFile, RunStory } from "../../src/domain/run-story.js";
import { Badge, Bullets, Card, type Mark, Prose } from "../ui/parts.js";

function roleOf({ changed, planned }: ChosenFile): Mark {
  if (changed) return planned ? ["info", "pencil", "Changed"] : ["warn", "pencil", "Changed, not planned"];
  return planned ? ["plain", "clock", "Planned"] : ["plain", "file", "Context"];
}

export function PlanTab({ story: { run, ticket, plan, files } }: { readonly story: RunStory }) {
  return (
    <>
      <div class="halves">
        <Card title="Ticket">
          <div class="stack">
            <Prose text={ticket.body || run.title} />
            <Bullets
              title="Acceptance criteria"
              items={ticket.acceptanceCriteria.filter((each) => !ticket.body.includes(each))}
            />
          </div>
        </Card>
        <Card title="Plan" aside={plan?.proposed && <Badge mark={["warn", "lock", "Awaits approval"]} />}>
          {plan ? (
            <div class="stack">
              <Prose text={plan.summary} />
              <Bullets title="Files to change" items={plan.files} code />
            </div>
          ) : (
            <p class="muted">The agent has made no plan. It must make one before its first edit.</p>
          )}
        </Card>
      </div>
      <Card title="Why each file was chosen" flush>
        {files.length === 0 && <p class="no-plot">No file has been chosen.</p>}
        <ul class="rows">
          {files.map((file) => (
            <li key={file.path}>
              <div class="row-head">
                <code class="strong">{file.path}</code>
                <Badge mark={roleOf(file)} />
              </div>
              {file.reasons.map((reason) => (
                <Prose key={reason} text={reason} />
              ))}
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}
