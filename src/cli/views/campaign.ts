import {
  type CampaignReport,
  type CampaignSummary,
  type CostEstimate,
  MEMBER_LABELS,
  MEMBER_STATUSES,
  type MemberReport,
  stuckIn,
} from "../../domain/campaign.js";
import { oneLine, tail } from "../../domain/text.js";
import { dollars, indent, localTime, printable, type Style } from "../terminal.js";
import { tableView } from "./table.js";

const REASON_LENGTH = 110;
const NAME_LENGTH = 48;

export const countsView = ({ counts }: CampaignSummary): string =>
  MEMBER_STATUSES.flatMap((status) => (counts[status] > 0 ? `${MEMBER_LABELS[status]}: ${counts[status]}` : [])).join(
    " · ",
  );

const waveOf = (wave?: number): string => (wave === undefined ? "" : wave === 0 ? "pilot" : String(wave));

function detailOf({ status, cause, reason = "", pullRequest, escalation }: MemberReport): string {
  const isExplained = ["failed", "needs_approval", "needs_agent"].includes(status);
  return [
    pullRequest && (pullRequest.url ?? pullRequest.branch),
    isExplained && oneLine(cause ? `${cause}: ${reason}` : reason, REASON_LENGTH),
    escalation && `Escalated${escalation.url ? ` at ${escalation.url}` : ""}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function progressLine(member: MemberReport, dryRun: boolean): string {
  const wave = member.wave === 0 ? "pilot" : `wave ${member.wave}`;
  return `${dryRun ? "" : `[${wave}] `}${member.repo}: ${[MEMBER_LABELS[member.status], detailOf(member)].filter(Boolean).join(" · ")}`;
}

export function campaignListView(campaigns: readonly CampaignSummary[], style: Style): string {
  if (campaigns.length === 0) return "No campaigns yet. Try one with `pullwright campaign run FILE --dry-run`.";
  const rows = campaigns.map((each) => [
    each.id,
    each.status,
    dollars(each.costUsd),
    localTime(Date.parse(each.startedAt)),
    countsView(each),
  ]);
  return tableView({ head: ["CAMPAIGN", "STATE", "COST", "STARTED", "REPOSITORIES"], rows }, style);
}

export function campaignView(report: CampaignReport, style: Style): string {
  const { id, title, status, reason, round, dryRun, repositories, causes, estimate, nextRoundAt } = report;
  const started = repositories.filter((member) => member.status !== "pending");
  const rows = started.map((member) => [
    // A long name is cut at its start, since its end tells it from the others.
    member.repo.length > NAME_LENGTH ? `…${tail(member.repo, NAME_LENGTH - 1)}` : member.repo,
    MEMBER_LABELS[member.status],
    dryRun ? (member.verdict ?? "") : waveOf(member.wave),
    member.runId ?? "",
    dollars(member.costUsd),
    detailOf(member),
  ]);
  const paint =
    status === "halted" ? style.red : status === "finished" && causes.length === 0 ? style.green : style.yellow;
  const summary = [
    `${style.bold(paint(`${id} is ${status}:`))} ${printable(title)}`,
    ...(reason ? [indent(printable(reason))] : []),
    indent(countsView(report)),
    ...(causes.length > 0
      ? [indent(`Causes: ${causes.map(({ cause, count }) => `${cause} (${count})`).join(", ")}`)]
      : []),
    indent(
      estimate
        ? estimateView(estimate)
        : `Round ${round} has cost ${dollars(report.costUsd)} of ${dollars(report.budgetUsd)}.`,
    ),
    ...(nextRoundAt === undefined ? [] : [indent(`The next round starts at ${localTime(Date.parse(nextRoundAt))}.`)]),
  ];
  const steps = nextSteps(report);
  const width = Math.max(...steps.map(([command]) => command.length));
  return [
    rows.length > 0 &&
      tableView({ head: ["REPOSITORY", "STATE", dryRun ? "PROOF" : "WAVE", "RUN", "COST", ""], rows }, style),
    summary.join("\n"),
    steps.map(([command, purpose]) => `pullwright ${command.padEnd(width)}  ${style.dim(purpose)}`).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function estimateView({ repositories, needingAgent, usd, atMostUsd, basis }: CostEstimate): string {
  const guess = needingAgent > 0 ? `, going by ${basis}` : "";
  return (
    `Nothing was published and no model was called. About ${needingAgent} of ${repositories} would need the agent.\n` +
    `Estimated cost: ${dollars(usd)}${guess}. The limits allow ${dollars(atMostUsd)}.`
  );
}

function nextSteps(report: CampaignReport): (readonly [string, string])[] {
  const { id, status, served, dryRun, counts } = report;
  const stuck = stuckIn(report);
  const when = (applies: boolean, command: string, purpose: string) => (applies ? [[command, purpose] as const] : []);
  const isWatched = served && status === "running";
  if (dryRun) return when(isWatched, `campaign show ${id} --diffs`, "see what the service has found");
  return [
    ...when(isWatched, `campaign show ${id}`, "see how far the service has come"),
    ...when(counts.needs_approval > 0, "runs approve RUN", "grant what a run is waiting for"),
    ...when(counts.failed > 0, "runs show RUN", "see why one failed"),
    ...when(stuck > 0, `campaign retry ${id}`, "start over in those that are stuck"),
    ...when(stuck + counts.needs_approval > 0, `campaign escalate ${id}`, "hand them to their owners"),
    ...when(!isWatched && status !== "finished", `campaign resume ${id}`, "go on with the rest"),
  ];
}
