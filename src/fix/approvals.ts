import type { ChangePolicy } from "../config/change-policy-settings.js";
import { keyOf } from "../domain/digest.js";
import { type EntryOf, entriesOf, type JournalEntry, type JournalEvent } from "../domain/journal.js";
import type { Concern } from "../domain/policy.js";
import type { Run } from "../domain/run.js";

type ApprovalRequest = Omit<EntryOf<"approval_requested">, "seq" | "at">;

const openRisks = (concerns: readonly Concern[]): Concern[] => concerns.filter(({ decision }) => decision === "ask");

const subjectOf = (concerns: readonly Concern[]): string => `risks:${keyOf(openRisks(concerns).map(({ key }) => key))}`;

export function requestApproval(run: Run, policy: ChangePolicy, subject: string, reason: string): JournalEvent {
  const notBy = run.request.requestedBy;
  if (!policy.separateApprover) return { type: "approval_requested", subject, reason };
  return { type: "approval_requested", subject, reason: `${reason}\nSomeone other than ${notBy} must approve.`, notBy };
}

/** Shows every open risk, and the approval holds for those alone. */
export function requestApprovalOf(run: Run, policy: ChangePolicy, concerns: readonly Concern[]): JournalEvent {
  const lines = openRisks(concerns).map(({ message }) => `- ${message}`);
  return requestApproval(run, policy, subjectOf(concerns), ["This needs approval:", ...lines].join("\n"));
}

/** Someone who has signed in is `Name <login>`, and can change the name but not the login. */
const identityOf = (person: string): string => (/<([^<>]+)>$/.exec(person.trim())?.[1] ?? person).trim().toLowerCase();

export function mayApprove({ notBy }: ApprovalRequest, person: string): boolean {
  return notBy === undefined || identityOf(notBy) !== identityOf(person);
}

/** Who approved each subject. An approval counts only as the answer to the request that was open when it came. */
export function approvals(entries: readonly JournalEntry[]): Map<string, string> {
  const approvers = new Map<string, string>();
  let open: ApprovalRequest | undefined;
  for (const entry of entries) {
    if (entry.type === "approval_requested") open = entry;
    else if (entry.type === "stage_entered") open = undefined;
    else if (entry.type === "signal_received" && entry.signal.type === "approve") {
      const { subject, by } = entry.signal;
      if (open?.subject === subject && mayApprove(open, by)) approvers.set(subject, by);
    }
  }
  return approvers;
}

/** The risks that a person approved, or that policy itself let through. */
export function acceptedRisks(entries: readonly JournalEntry[]): Concern[] {
  const approvers = approvals(entries);
  return entriesOf(entries, "policy_decided").flatMap(({ decision, concerns }) => {
    const by = decision === "ask" ? approvers.get(subjectOf(concerns)) : undefined;
    return concerns.flatMap((concern) => {
      if (concern.decision === "allow") return concern;
      return by === undefined ? [] : { ...concern, approvedBy: by };
    });
  });
}
