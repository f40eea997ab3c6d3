import type { CampaignSummary } from "../../src/domain/campaign.js";
import { dollars } from "../core/format.js";
import { usePolled } from "../core/use-polled.js";
import { Badge, Card, PageHeader, When } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { TableHead } from "../ui/table-head.js";
import { CAMPAIGN_MARKS, countsText, Progress } from "./marks.js";

export function CampaignsPage() {
  const resource = usePolled<{ campaigns: readonly CampaignSummary[] }>("/campaigns");
  return (
    <>
      <PageHeader title="Campaigns" lead="One change, made in many repositories" />
      <Loaded from={resource}>
        {({ campaigns }) =>
          campaigns.length > 0 ? (
            <CampaignTable campaigns={campaigns} />
          ) : (
            <Card>
              <Empty icon="layers" title="No campaigns yet">
                <p>
                  Describe the change in one YAML file, and see its diffs and cost with{" "}
                  <code>pullwright campaign run FILE --dry-run</code>.
                </p>
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </>
  );
}

const CampaignTable = ({ campaigns }: { readonly campaigns: readonly CampaignSummary[] }) => (
  <Card flush>
    <table class="runs">
      <TableHead words={["Campaign", "Status", "Repositories"]} numbers={["Cost", "Started"]} />
      <tbody>
        {campaigns.map((campaign) => (
          <tr key={campaign.id}>
            <th scope="row">
              <a class="covering" href={`/campaigns/${campaign.id.replace(".", "/")}`}>
                {campaign.dryRun ? `Dry run: ${campaign.title}` : campaign.title}
              </a>
              <span class="row-note">
                <code>{campaign.id}</code> · {countsText(campaign)}
              </span>
            </th>
            <td>
              <Badge mark={CAMPAIGN_MARKS[campaign.status]} />
            </td>
            <td class="optional">
              <Progress campaign={campaign} />
            </td>
            <td class="number">{dollars(campaign.costUsd)}</td>
            <td class="number muted">
              <When time={campaign.startedAt} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  </Card>
);
