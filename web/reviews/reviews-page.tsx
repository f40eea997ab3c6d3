import type { FindingRecord } from "../../src/domain/posted-finding.js";
import { withQuery } from "../core/api.js";
import { useQuery } from "../core/router.js";
import { useApi } from "../core/use-api.js";
import { RunList } from "../runs/run-list.js";
import { RepoFilter, Tabs } from "../ui/controls.js";
import { Card, PageHeader } from "../ui/parts.js";
import { Empty, Loaded } from "../ui/states.js";
import { FindingCard } from "./finding-card.js";
import { Suppressions } from "./suppressions.js";

const MOST_FINDINGS = 100;

const Reviews = ({ repo }: { readonly repo?: string }) => (
  <RunList
    filter={{ kind: "review", repo }}
    empty={
      <Card>
        <Empty icon="reviews" title="No reviews yet">
          <p>
            Run <code>pullwright review</code> in a checkout, or give it a pull request's URL. The service can review
            every pull request as it opens.
          </p>
        </Empty>
      </Card>
    }
  />
);

function Findings({ repo }: { readonly repo?: string }) {
  const resource = useApi<{ findings: FindingRecord[] }>(withQuery("/findings", { repo, limit: MOST_FINDINGS }), 5000);
  return (
    <Loaded from={resource}>
      {({ findings }) => (
        <>
          {findings.length === 0 && (
            <Card>
              <Empty icon="reviews" title="No finding has been posted">
                <p>
                  Comments on pull requests appear here with what became of them. A local review's findings are on its
                  own page.
                </p>
              </Empty>
            </Card>
          )}
          {findings.map((posted) => (
            <FindingCard key={posted.id} finding={posted.finding} posted={posted} />
          ))}
          {findings.length === MOST_FINDINGS && (
            <p class="muted">These are the latest {MOST_FINDINGS}. Older ones are on their reviews' pages.</p>
          )}
        </>
      )}
    </Loaded>
  );
}

const TABS = [
  ["", "Reviews", Reviews],
  ["findings", "Findings", Findings],
  ["suppressions", "Suppressions", Suppressions],
] as const;

export function ReviewsPage({ tab }: { readonly tab?: string }) {
  const [{ repo }, change] = useQuery();
  const [shown, , Content] = TABS.find(([name]) => name === tab) ?? TABS[0];
  return (
    <>
      <PageHeader title="Reviews" lead="What the reviewer said, and what people made of it">
        <RepoFilter value={repo} onChange={(chosen) => change({ repo: chosen, before: undefined })} />
      </PageHeader>
      <Tabs
        label="Parts of the reviews"
        tabs={TABS.map(([name, label]) => ({
          href: withQuery(`/reviews/${name}`, { repo }),
          label,
          current: name === shown,
        }))}
      />
      <Content repo={repo} />
    </>
  );
}
