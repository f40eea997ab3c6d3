import { WAITING_PHASES } from "../../src/domain/phase.js";
import { useQuery } from "../core/router.js";
import { Segments } from "../ui/controls.js";
import { Card, PageHeader } from "../ui/parts.js";
import { Empty } from "../ui/states.js";
import { RunList } from "./run-list.js";

const WAITS = [
  ["", "All"],
  ["needs_approval", "Approvals"],
  ["needs_answer", "Questions"],
  ["blocked", "Blocked"],
] as const;

export function InboxPage() {
  const [{ phase = "" }, change] = useQuery();
  const empty = (
    <Card>
      <Empty icon="check" title="Nothing is waiting for you">
        <p>A run appears here when it needs an approval or an answer, or is blocked.</p>
      </Empty>
    </Card>
  );
  return (
    <>
      <PageHeader title="Inbox" lead="Runs that cannot go on without a person">
        <Segments<string>
          label="Waiting for"
          value={phase}
          options={WAITS}
          onChange={(chosen) => change({ phase: chosen, before: undefined })}
        />
      </PageHeader>
      <RunList filter={{ kind: "fix", phase: phase || WAITING_PHASES.join() }} empty={empty} withReasons />
    </>
  );
}
