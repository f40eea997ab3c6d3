import { expect, test } from "vitest";
import { summaryOf } from "../../../src/app/dashboard/run-summary.js";
import type { JournalEvent } from "../../../src/domain/journal.js";
import { factsAfter, factsOfNewRun } from "../../../src/domain/run-facts.js";
import { entriesIn, onForge, stopped } from "../../support/history.js";

function endingAfter(...happenings: JournalEvent[]) {
  const fresh = factsOfNewRun({ kind: "fix", request: onForge("acme/shop"), createdAt: 0 }, "ticket");
  const facts = entriesIn({ createdAt: 0, happenings }).reduce(factsAfter, fresh);
  return summaryOf({ id: "a", facts, phase: "stopped", title: "A", requestedBy: "dana", interrupted: false }).ending;
}

test("a campaign's run that found nothing to change is told from a cancelled one", () => {
  expect(endingAfter({ type: "change_found_needless" }, stopped("abandoned"))).toBe("unchanged");
  expect(endingAfter(stopped("abandoned"))).toBeNull();
});
