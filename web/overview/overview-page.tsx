import type { FigureName, Overview, TicketFate } from "../../src/domain/overview.js";
import { withQuery } from "../core/api.js";
import { causeName } from "../core/causes.js";
import { count, day } from "../core/format.js";
import { useQuery } from "../core/router.js";
import { useApi } from "../core/use-api.js";
import { Chart, Ranking } from "../plots/chart.js";
import type { PlotData } from "../plots/plot.js";
import type { Series } from "../plots/shapes.js";
import { FirstRun } from "../runs/first-run.js";
import { RepoFilter, Segments } from "../ui/controls.js";
import { Card, PageHeader } from "../ui/parts.js";
import { Loaded } from "../ui/states.js";
import { ByRepository } from "./by-repository.js";
import { FigureCard, FigureDialog } from "./figure-card.js";
import { FIGURES, overTime } from "./figures.js";
import { Verdict } from "./verdict.js";

const REFRESH_MS = 10_000;
const MOST_CAUSES = 8;
const PERIODS = [
  ["7", "7 days"],
  ["30", "30 days"],
  ["91", "Quarter"],
  ["364", "Year"],
] as const;

const GROUPS: readonly (readonly [title: string, names: readonly FigureName[]])[] = [
  ["Results", ["cleanMergePercent", "mergePercent", "revertPercent", "provenPercent"]],
  ["Cost", ["usdPerTicket", "usdPerMerge", "cacheHitPercent"]],
  ["Pace", ["ticketMinutes", "hoursInReview", "hoursToMerge", "revisionRounds"]],
  ["Reliability", ["handBackPercent", "retryDepth", "sandboxFailurePercent"]],
  ["Reviews", ["usefulCommentPercent", "usdPerReview", "reviewMinutes"]],
];

const FATES: readonly (readonly [TicketFate, string, Series["ink"]])[] = [
  ["merged", "Merged", "main"],
  ["ready", "Ready for review", "soft"],
  ["handedBack", "Handed back", "warn"],
  ["stopped", "Closed or cancelled", "plain"],
  ["underWay", "Under way", "faint"],
];

const ticketsPlot = (overview: Overview): PlotData => ({
  ...overTime(overview),
  title: "Tickets by outcome",
  shape: "bars",
  whole: true,
  format: count,
  series: FATES.map(([fate, name, ink]) => ({ name, ink, values: overview.intervals.map(({ fates }) => fates[fate]) })),
});

export function OverviewPage() {
  const [{ days = "30", repo, figure }, change] = useQuery();
  const offsetMinutes = -new Date().getTimezoneOffset();
  const resource = useApi<Overview>(withQuery("/overview", { days, repo, offsetMinutes }), REFRESH_MS);
  const { data } = resource;
  const open = (name: FigureName) => change({ figure: name });
  const opened = figure && Object.hasOwn(FIGURES, figure) ? (figure as FigureName) : undefined;

  return (
    <>
      <PageHeader title="Overview" lead={data ? `Work begun from ${day(data.from)} to today` : "\u00A0"}>
        <RepoFilter value={repo} onChange={(chosen) => change({ repo: chosen })} />
        <Segments<string>
          label="Period"
          value={days}
          options={PERIODS}
          onChange={(chosen) => change({ days: chosen })}
        />
      </PageHeader>
      <Loaded from={resource}>
        {(overview) => (
          <>
            {overview.repositories.length === 0 ? (
              <FirstRun title="No runs in this period" />
            ) : (
              <>
                <Verdict overview={overview} onOpen={open} />
                <div class="split">
                  <Card title={`Tickets by ${overview.intervalDays === 1 ? "day" : "week"}`}>
                    <Chart data={ticketsPlot(overview)} height={220} />
                  </Card>
                  <HandBacks overview={overview} repo={repo} />
                </div>
                <ByRepository overview={overview} onChoose={(chosen) => change({ repo: chosen })} />
              </>
            )}
            {GROUPS.map(([title, names]) => (
              <section key={title} class="group">
                <h2>{title}</h2>
                <div class={`figures of-${names.length}`}>
                  {names.map((name) => (
                    <FigureCard key={name} name={name} overview={overview} onOpen={open} />
                  ))}
                </div>
              </section>
            ))}
            {opened && <FigureDialog name={opened} overview={overview} onClose={() => change({ figure: undefined })} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function HandBacks({ overview: { handBacks }, repo }: { overview: Overview; repo?: string }) {
  const rows = handBacks.slice(0, MOST_CAUSES).map(({ cause, tickets }) => ({
    label: causeName(cause),
    value: tickets,
    text: count(tickets),
    href: withQuery("/runs", { cause, repo }),
    tone: "warn" as const,
  }));
  const rest = handBacks.slice(MOST_CAUSES).map(({ cause, tickets }) => `${causeName(cause)} (${count(tickets)})`);
  return (
    <Card title="Why tickets were handed back">
      {rows.length === 0 ? <p class="no-plot">No ticket was handed back.</p> : <Ranking rows={rows} />}
      {rest.length > 0 && <p class="stat-note">Also: {rest.join(", ")}</p>}
    </Card>
  );
}
