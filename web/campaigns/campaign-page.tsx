import type { CampaignReport } from "../../src/domain/campaign.js";
import { withQuery } from "../core/api.js";
import { causeName } from "../core/causes.js";
import { count, counted, dollars, moment, percent, repoName } from "../core/format.js";
import { usePolled } from "../core/use-polled.js";
import { Ranking } from "../plots/chart.js";
import { Icon } from "../ui/icon.js";
import { Badge, Card, PageHeader, Prose, Stat, When } from "../ui/parts.js";
import { Loaded } from "../ui/states.js";
import { CampaignSteering } from "./campaign-steering.js";
import { CAMPAIGN_MARKS, countsText, Progress, totalOf } from "./marks.js";
import { Members } from "./members.js";

const RANKED = 6;

type Props = { readonly campaign: CampaignReport };

export function CampaignPage({ id }: { readonly id: string }) {
  const resource = usePolled<CampaignReport & { maySteer: boolean }>(`/campaigns/${encodeURIComponent(id)}`);
  const { data } = resource;
  return (
    <>
      <PageHeader title={data?.title ?? "Campaign"} lead={data && <Lead campaign={data} />} />
      <Loaded from={resource}>
        {(campaign) => (
          <>
            {campaign.reason && (
              <div class={`notice tone-${campaign.status === "halted" ? "bad" : "info"}`} role="status">
                <Icon name={campaign.status === "halted" ? "alert" : "clock"} />
                <Prose text={campaign.reason} />
              </div>
            )}
            {campaign.maySteer && <CampaignSteering campaign={campaign} onSteered={resource.reload} />}
            <Figures campaign={campaign} />
            <Rankings campaign={campaign} />
            <Members campaign={campaign} />
          </>
        )}
      </Loaded>
    </>
  );
}

const Lead = ({ campaign: { id, status, round, requestedBy, startedAt, nextRoundAt } }: Props) => (
  <>
    <Badge mark={CAMPAIGN_MARKS[status]} />{" "}
    <span>
      <code>{id}</code> · round {round} · {requestedBy.replace(/ <.*>$/, "")} · <When time={startedAt} />
      {nextRoundAt !== undefined && ` · next round ${moment(Date.parse(nextRoundAt))}`}
    </span>
  </>
);

function Figures({ campaign }: Props) {
  const { counts, estimate, costUsd, budgetUsd, minSuccessPercent, repositories } = campaign;
  const total = totalOf(campaign);
  const succeeded = counts.ready + counts.merged;
  const decided = succeeded + counts.failed;
  const helped = repositories.filter(({ usedAgent }) => usedAgent).length;
  const opened = repositories.filter(({ pullRequest }) => pullRequest).length;
  return (
    <Card flush>
      <dl class="stats">
        <Stat label="Repositories" value={`${count(total - counts.pending - counts.working)} of ${count(total)}`}>
          {count(counts.unchanged)} with nothing to change
        </Stat>
        <Stat label="Success" value={decided > 0 ? percent((100 * succeeded) / decided) : "Unknown"}>
          Each wave needs {percent(minSuccessPercent)}
        </Stat>
        {estimate ? (
          <>
            <Stat label="Would need the agent" value={count(estimate.needingAgent)}>
              Of {count(estimate.repositories)} selected
            </Stat>
            <Stat label="Estimated cost" value={dollars(estimate.usd)}>
              By {estimate.basis}. The limits allow {dollars(estimate.atMostUsd)}.
            </Stat>
          </>
        ) : (
          <>
            <Stat label="Pull requests" value={count(opened)}>
              {count(counts.merged)} merged
            </Stat>
            <Stat label="Cost" value={dollars(costUsd)}>
              Of {dollars(budgetUsd)}, for {counted(helped, "run")} of the agent
            </Stat>
          </>
        )}
      </dl>
      <div class="campaign-progress">
        <Progress campaign={campaign} />
        <span class="row-note">{countsText(campaign)}</span>
      </div>
    </Card>
  );
}

function Rankings({ campaign: { causes, repositories } }: Props) {
  const dearest = repositories.filter(({ costUsd }) => costUsd > 0).sort((a, b) => b.costUsd - a.costUsd);
  if (causes.length + dearest.length === 0) return null;
  return (
    <div class="split even">
      <Card title="Causes of failure">
        {causes.length === 0 && <p class="muted">Nothing has failed.</p>}
        <Ranking
          rows={causes.map(({ cause, count: value }) => ({
            label: causeName(cause),
            value,
            text: count(value),
            tone: "bad",
            href: withQuery(location.pathname, { cause }),
          }))}
        />
      </Card>
      <Card title="Costliest repositories">
        {dearest.length === 0 && <p class="muted">No model has been called.</p>}
        <Ranking
          rows={dearest.slice(0, RANKED).map(({ repo, costUsd, runId }) => ({
            label: repoName(repo),
            value: costUsd,
            text: dollars(costUsd),
            href: runId && `/runs/${runId}`,
          }))}
        />
      </Card>
    </div>
  );
}
