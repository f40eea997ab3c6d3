import { useState } from "preact/hooks";
import { type CampaignReport, MEMBER_LABELS, type MemberReport } from "../../src/domain/campaign.js";
import { causeName, withoutPreamble } from "../core/causes.js";
import { count, dollars, repoName } from "../core/format.js";
import { useQuery } from "../core/router.js";
import { Select } from "../ui/controls.js";
import { VERDICTS } from "../ui/marks.js";
import { Badge, Card, OutLink, Prose } from "../ui/parts.js";
import { TableHead } from "../ui/table-head.js";
import { memberMark, statusesIn } from "./marks.js";

const PAGE = 100;

export function Members({ campaign }: { readonly campaign: CampaignReport }) {
  const [{ status, cause }, change] = useQuery();
  const [shown, setShown] = useState(PAGE);
  const matching = campaign.repositories.filter(
    (member) => (!status || member.status === status) && (!cause || member.cause === cause),
  );
  const options = [
    ["", "All"] as const,
    ...statusesIn(campaign).map((each) => [`status=${each}`, MEMBER_LABELS[each]] as const),
    ...campaign.causes.map((each) => [`cause=${each.cause}`, `Failed: ${causeName(each.cause)}`] as const),
  ];
  const filter = (
    <Select
      label="Repositories to show"
      value={cause ? `cause=${cause}` : status ? `status=${status}` : ""}
      options={options}
      onChange={(chosen) =>
        change({ status: undefined, cause: undefined, ...Object.fromEntries(new URLSearchParams(chosen)) })
      }
    />
  );
  return (
    <>
      <Card title="Repositories" aside={filter} flush>
        <table class="runs members">
          <TableHead words={["Repository", "Status", "Wave", "Proof"]} numbers={["Cost"]} />
          <tbody>
            {matching.slice(0, shown).map((member) => (
              <Row key={member.repo} member={member} dryRun={campaign.dryRun} />
            ))}
          </tbody>
        </table>
      </Card>
      {matching.length > shown && (
        <div class="controls pages">
          <button type="button" class="button" onClick={() => setShown(shown + PAGE)}>
            Show more of {count(matching.length)}
          </button>
        </div>
      )}
    </>
  );
}

function Row({ member, dryRun }: { readonly member: MemberReport; readonly dryRun: boolean }) {
  const { repo, status, wave, runId, verdict, cause, reason, costUsd, pullRequest, escalation } = member;
  const isExplained = reason && ["failed", "needs_approval", "needs_agent"].includes(status);
  return (
    <tr>
      <th scope="row">
        {runId ? (
          <a class="covering" href={`/runs/${runId}${dryRun ? "/changes" : ""}`} title={repo}>
            {repoName(repo)}
          </a>
        ) : (
          <span title={repo}>{repoName(repo)}</span>
        )}
        {(cause || pullRequest || escalation) && (
          <span class="row-note links">
            {cause && <span>{causeName(cause)}</span>}
            {pullRequest && (
              <OutLink href={pullRequest.url}>{pullRequest.url ? "Pull request" : pullRequest.branch}</OutLink>
            )}
            {escalation && (
              <OutLink href={escalation.url}>Escalated to {escalation.owners.join(", ") || "its owners"}</OutLink>
            )}
          </span>
        )}
        {isExplained && (
          <div class="row-reason">
            <Prose text={withoutPreamble(reason)} />
          </div>
        )}
      </th>
      <td>
        <Badge mark={memberMark(status)} />
      </td>
      <td class="muted">{wave === undefined || dryRun ? "" : wave === 0 ? "Pilot" : `Wave ${wave}`}</td>
      <td class="muted optional">{verdict && VERDICTS[verdict][2]}</td>
      <td class="number">{runId && dollars(costUsd)}</td>
    </tr>
  );
}
