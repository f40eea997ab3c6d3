import type { Proposal, RolloutStanding } from "../../src/domain/rollout.js";
import { basisText, forecastsTable } from "../../src/domain/rollout-tables.js";
import { useApi } from "../core/use-api.js";
import { Tabs } from "../ui/controls.js";
import { Card, Code, PageHeader } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { FORMATS, TextTable } from "../ui/text-table.js";
import { RolloutCard } from "./rollout-card.js";

export function RolloutPage({ tab }: { readonly tab?: string }) {
  const isProposal = tab === "proposal";
  const tabs = [
    { href: "/rollout", label: "Status", current: !isProposal },
    { href: "/rollout/proposal", label: "Proposed rules", current: isProposal },
  ];
  return (
    <>
      <PageHeader title="Rollout" lead="Where the service is off, in shadow, on trial or live" />
      <Tabs label="Parts of the rollout" tabs={tabs} />
      {isProposal ? <Proposed /> : <Status />}
    </>
  );
}

const NoRollout = () => (
  <Card>
    <Empty icon="flag" title="Every served repository is live">
      <p>
        To try the agent in shadow, or new settings on a share of the tickets, add a <code>rollout</code> to the
        operator's settings.
      </p>
    </Empty>
  </Card>
);

const Status = () => (
  <Loaded from={useApi<{ rollouts: readonly RolloutStanding[] }>("/rollouts", 15_000)}>
    {({ rollouts }) =>
      rollouts.length > 0 ? rollouts.map((each) => <RolloutCard key={each.name} standing={each} />) : <NoRollout />
    }
  </Loaded>
);

const Proposed = () => (
  <Loaded from={useApi<Proposal>("/proposal")}>
    {(proposal) => (
      <>
        <p>{proposal.reason}</p>
        <Card title="What they would have given" aside={<span class="stat-note">{basisText(proposal)}</span>} flush>
          <TextTable label="Merges and spend" table={forecastsTable(proposal, FORMATS)} />
        </Card>
        {proposal.settings && <Code label="To merge into the operator's settings" text={proposal.settings} />}
      </>
    )}
  </Loaded>
);
