import type { ComponentChild } from "preact";
import { CampaignPage } from "../campaigns/campaign-page.js";
import { CampaignsPage } from "../campaigns/campaigns-page.js";
import { EvaluationPage } from "../evaluations/evaluation-page.js";
import { EvaluationsPage } from "../evaluations/evaluations-page.js";
import { OverviewPage } from "../overview/overview-page.js";
import { ReviewsPage } from "../reviews/reviews-page.js";
import { RolloutPage } from "../rollout/rollout-page.js";
import { RunPage } from "../run/run-page.js";
import { InboxPage } from "../runs/inbox-page.js";
import { NewRunPage } from "../runs/new-run-page.js";
import { RunsPage } from "../runs/runs-page.js";
import type { IconName } from "../ui/icon.js";
import { Card, PageHeader } from "../ui/parts.js";
import { Empty } from "../ui/states.js";

interface Section {
  /** The first segment of its paths. */
  readonly segment: string;
  /** Absent for a page that the navigation does not list. */
  readonly link?: { readonly label: string; readonly icon: IconName };
  page(below: readonly string[]): ComponentChild;
}

/** Every page. A new section is one more entry here. */
export const SECTIONS: readonly Section[] = [
  { segment: "", link: { label: "Overview", icon: "overview" }, page: () => <OverviewPage /> },
  { segment: "inbox", link: { label: "Inbox", icon: "inbox" }, page: () => <InboxPage /> },
  {
    segment: "runs",
    link: { label: "Runs", icon: "runs" },
    page: ([id, tab]) => (id ? <RunPage key={id} id={id} tab={tab} /> : <RunsPage />),
  },
  { segment: "reviews", link: { label: "Reviews", icon: "reviews" }, page: ([tab]) => <ReviewsPage tab={tab} /> },
  {
    segment: "campaigns",
    link: { label: "Campaigns", icon: "layers" },
    // A path with a dot is a file's, so a dry run is at NAME/dry-run.
    page: (below) => (below[0] ? <CampaignPage key={below.join(".")} id={below.join(".")} /> : <CampaignsPage />),
  },
  {
    segment: "evaluations",
    link: { label: "Evaluations", icon: "flask" },
    page: ([id, tab]) => (id ? <EvaluationPage key={id} id={id} tab={tab} /> : <EvaluationsPage />),
  },
  { segment: "rollout", link: { label: "Rollout", icon: "flag" }, page: ([tab]) => <RolloutPage tab={tab} /> },
  { segment: "new", page: () => <NewRunPage /> },
];

export const NoSuchPage = () => (
  <>
    <PageHeader title="Not found" />
    <Card>
      <Empty icon="question" title="There is no page at this address">
        <a class="button" href="/">
          Go to the overview
        </a>
      </Empty>
    </Card>
  </>
);
