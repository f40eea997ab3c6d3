import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import type { RunStory } from "../../src/domain/run-story.js";
import { repoName } from "../core/format.js";
import { useStream } from "../core/live.js";
import { useQuery } from "../core/router.js";
import { useApi } from "../core/use-api.js";
import { ReviewTab } from "../reviews/review-tab.js";
import { Tabs } from "../ui/controls.js";
import { markOf } from "../ui/marks.js";
import { Badge, OutLink, PageHeader, When } from "../ui/parts.js";
import { Loaded } from "../ui/states.js";
import { ChangesTab } from "./changes-tab.js";
import { PlanTab } from "./plan-tab.js";
import { PolicyTab } from "./policy-tab.js";
import { ProofTab } from "./proof-tab.js";
import { Spending, Totals } from "./spending.js";
import { Standing } from "./standing.js";
import { Timeline } from "./timeline.js";

const REFRESH_MS = 300;

interface Tab {
  readonly label: string;
  note?(story: RunStory): number | undefined;
  draw(story: RunStory): ComponentChild;
}

const timeline: Tab = {
  label: "Timeline",
  draw: (story) => (
    <>
      <Spending story={story} />
      <Timeline story={story} />
    </>
  ),
};
const shared: Readonly<Record<string, Tab>> = {
  changes: {
    label: "Changes",
    note: ({ files }) => files.filter(({ changed }) => changed).length,
    draw: (story) => <ChangesTab story={story} />,
  },
  proof: { label: "Proof", draw: ({ proof, risks }) => <ProofTab proof={proof} risks={risks} /> },
};
/** The first is the one that opens. */
const TABS: Readonly<Record<RunStory["run"]["kind"], Readonly<Record<string, Tab>>>> = {
  fix: {
    timeline,
    plan: { label: "Plan", draw: (story) => <PlanTab story={story} /> },
    ...shared,
    policy: {
      label: "Policy",
      note: ({ decisions }) => decisions.length,
      draw: (story) => <PolicyTab story={story} />,
    },
  },
  review: {
    findings: {
      label: "Findings",
      note: ({ review }) => review?.findings.length,
      draw: (story) => <ReviewTab story={story} />,
    },
    timeline,
    ...shared,
  },
};

export function RunPage({ id, tab }: { readonly id: string; readonly tab?: string }) {
  const resource = useApi<RunStory & { maySteer: boolean }>(`/runs/${id}/story`, REFRESH_MS);
  const [{ known }] = useQuery();
  const announcement = useAnnouncement(resource.data);

  return (
    <>
      {resource.error && !resource.data && <PageHeader title="Run" />}
      <Loaded from={resource}>
        {(story) => {
          const tabs = Object.entries(TABS[story.run.kind]);
          const [shown, { draw }] = tabs.find(([name]) => name === tab) ?? tabs[0] ?? ["timeline", timeline];
          return (
            <>
              <Heading story={story} />
              {known && <p class="notice tone-info">This ticket already had a run, so no new one was started.</p>}
              <Standing story={story} announcement={announcement} onSteered={resource.reload} />
              <Totals story={story} />
              <Tabs
                label="Parts of the run"
                tabs={tabs.map(([name, { label, note }]) => ({
                  href: `/runs/${id}/${name}`,
                  label,
                  note: note?.(story),
                  current: name === shown,
                }))}
              />
              {draw(story)}
            </>
          );
        }}
      </Loaded>
    </>
  );
}

/** What an active run says that it is doing, until its next entry. It is never stored. */
function useAnnouncement(story: RunStory | undefined): string | undefined {
  const [text, setText] = useState<string>();
  const isActive = story?.run.status === "active" && !story.run.interrupted;
  const seen = story?.steps.at(-1)?.seq ?? 0;
  const [from, setFrom] = useState<number>();
  if (isActive !== (from !== undefined)) setFrom(isActive ? seen : undefined);
  useStream(from === undefined ? undefined : `/runs/${story?.run.runId}/events?after=${from}`, (name, data) =>
    setText(name === "announcement" ? (data as { text: string }).text : undefined),
  );
  return isActive ? text : undefined;
}

function Heading({ story: { run, ticket, pullRequest } }: { readonly story: RunStory }) {
  const lead = (
    <ul class="facts">
      <li>
        <Badge mark={markOf(run)} />
      </li>
      <li title={run.repo}>{repoName(run.repo)}</li>
      <li>
        {run.requestedBy}, <When time={run.createdAt} />
      </li>
      {ticket.url && (
        <li>
          <OutLink href={ticket.url}>{run.kind === "review" ? "Pull request" : "Ticket"}</OutLink>
        </li>
      )}
      {pullRequest?.url && (
        <li>
          <OutLink href={pullRequest.url}>Pull request #{pullRequest.number}</OutLink>
        </li>
      )}
      <li>
        <code>{run.runId}</code>
      </li>
    </ul>
  );
  return <PageHeader title={run.title} lead={lead} />;
}
