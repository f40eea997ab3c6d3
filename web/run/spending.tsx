import type { RunStory, Step } from "../../src/domain/run-story.js";
import { compact, count, counted, dollars, duration, percent, sum } from "../core/format.js";
import { useQuery } from "../core/router.js";
import { DOLLARS } from "../overview/figures.js";
import { Chart, Ranking } from "../plots/chart.js";
import type { PlotData } from "../plots/plot.js";
import { STAGES } from "../ui/marks.js";
import { Card, Meter, Stat } from "../ui/parts.js";

const NEAR_LIMIT = 0.8;
const MOST_RANKED = 5;

const requestsOf = ({ steps }: RunStory): Step[] => steps.filter(({ usage }) => usage);
const input = ({ usage }: Step): number => usage?.inputTokens ?? 0;
const cached = ({ usage }: Step): number => usage?.cacheReadTokens ?? 0;

const Used = ({ share, of }: { share: number; of: string }) => (
  <>
    <Meter share={share} tone={share >= NEAR_LIMIT ? "bad" : "info"} />
    of {of}
  </>
);

export function Totals({ story }: { readonly story: RunStory }) {
  const { run, budget, costEstimated } = story;
  const requests = requestsOf(story);
  const tokens = sum(requests, input);
  return (
    <dl class="card flush stats compact">
      <Stat label={costEstimated ? "Cost, estimated" : "Cost"} value={dollars(run.costUsd)}>
        <Used share={run.costUsd / budget.usd} of={dollars(budget.usd)} />
      </Stat>
      <Stat label="Working time" value={duration(run.durationMs)}>
        <Used share={run.durationMs / 60_000 / budget.minutes} of={duration(budget.minutes * 60_000)} />
      </Stat>
      <Stat label="Model requests" value={count(requests.length)}>
        <Used share={requests.length / budget.steps} of={count(budget.steps)} />
      </Stat>
      <Stat label="Cache hit rate" value={tokens === 0 ? "Unknown" : percent((100 * sum(requests, cached)) / tokens)}>
        {compact(tokens)} tokens in, {compact(sum(requests, ({ usage }) => usage?.outputTokens ?? 0))} out
      </Stat>
    </dl>
  );
}

function plotsOf(story: RunStory): [cost: PlotData, context: PlotData] {
  const requests = requestsOf(story);
  const axis = { axis: "Request", numbered: true, labels: requests.map((_, index) => `#${index + 1}`) };
  let spent = 0;
  const totals = requests.map(({ costUsd }) => {
    spent += costUsd;
    return spent;
  });
  const { usd } = story.budget;
  return [
    {
      ...axis,
      ...DOLLARS,
      title: "Cost so far, by model request",
      shape: "areas",
      series: [{ name: "Cost so far", ink: "main", values: totals }],
      guides: [{ label: "Ceiling", value: usd, always: spent > usd / 3 }],
    },
    {
      ...axis,
      title: "Input tokens, by model request",
      shape: "bars",
      format: compact,
      series: [
        { name: "From the cache", ink: "soft", values: requests.map(cached) },
        { name: "Not cached", ink: "warn", values: requests.map((step) => input(step) - cached(step)) },
      ],
    },
  ];
}

/** A request's cost goes to the tool that it asked for, and a proof's or an install's time to its stage. */
function sharesOf(steps: readonly Step[]): { label: string; usd: number; ms: number; calls: number }[] {
  const shares = new Map<string, { label: string; usd: number; ms: number; calls: number }>();
  let nextTool = "Other requests";
  for (const { kind, title, stage, costUsd, durationMs } of steps.toReversed()) {
    if (kind === "tool") nextTool = title;
    const label = kind === "tool" || kind === "model" ? nextTool : `The harness, ${STAGES[stage].toLowerCase()}`;
    const { usd = 0, ms = 0, calls = 0 } = shares.get(label) ?? {};
    shares.set(label, { label, usd: usd + costUsd, ms: ms + durationMs, calls: calls + Number(kind === "tool") });
  }
  return [...shares.values()];
}

export function Spending({ story }: { readonly story: RunStory }) {
  const [, change] = useQuery();
  if (requestsOf(story).length === 0) return null;
  const shares = sharesOf(story.steps);
  const ranked = (by: "usd" | "ms", format: (value: number) => string) =>
    shares
      .filter((share) => share[by] > 0)
      .sort((a, b) => b[by] - a[by])
      .slice(0, MOST_RANKED)
      .map(({ label, calls, [by]: value }) => ({
        label: calls > 0 ? `${label}, ${counted(calls, "call")}` : label,
        value,
        text: format(value),
      }));
  const [cost, context] = plotsOf(story);
  return (
    <Card title="Where the budget went">
      {story.drains.length > 0 && (
        <ul class="drains">
          {story.drains.map(({ text, seq }) => (
            <li key={text}>
              {text}{" "}
              <button type="button" class="link" onClick={() => change({ step: String(seq) })}>
                Show the step
              </button>
            </li>
          ))}
        </ul>
      )}
      <div class="halves">
        {[cost, context].map((data) => (
          <div key={data.title}>
            <h3>{data.title}</h3>
            <Chart data={data} height={150} />
          </div>
        ))}
        <div>
          <h3>Cost, by what the model asked for</h3>
          <Ranking rows={ranked("usd", dollars)} />
        </div>
        <div>
          <h3>Time</h3>
          <Ranking rows={ranked("ms", duration)} />
        </div>
      </div>
    </Card>
  );
}
