import { Fragment } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { RunStory, Step, StepText } from "../../src/domain/run-story.js";
import { compact, counted, dollars, duration, moment, sentence } from "../core/format.js";
import { useQuery } from "../core/router.js";
import { useApi } from "../core/use-api.js";
import { Segments } from "../ui/controls.js";
import { Icon, type IconName } from "../ui/icon.js";
import { STAGES } from "../ui/marks.js";
import { Card, Code } from "../ui/parts.js";
import { Loaded } from "../ui/states.js";

/** Of a long run, this many at each end and around a chosen step are drawn until the reader asks for all. */
const EDGE = 60;
const COSTLIEST = 20;

const FILTERS = {
  All: (steps) => steps,
  Commands: (steps) => steps.filter(({ activity }) => activity === "command" || activity === "test"),
  Problems: (steps) => steps.filter(({ result }) => result === "failed" || result === "blocked"),
  Costliest: (steps) =>
    steps
      .filter(({ costUsd }) => costUsd > 0)
      .sort((a, b) => b.costUsd - a.costUsd)
      .slice(0, COSTLIEST),
} satisfies Record<string, (steps: readonly Step[]) => readonly Step[]>;
type Filter = keyof typeof FILTERS;
const OPTIONS = (Object.keys(FILTERS) as Filter[]).map((name) => [name, name] as const);

const ICONS: Readonly<Record<Step["kind"] | NonNullable<Step["activity"]>, IconName>> = {
  model: "model",
  tool: "terminal",
  proof: "shield",
  policy: "lock",
  person: "person",
  harness: "dot",
  read: "file",
  search: "search",
  edit: "pencil",
  command: "terminal",
  test: "flask",
  ci: "flask",
  handoff: "merge",
};

export function Timeline({ story: { run, steps } }: { readonly story: RunStory }) {
  const [{ step: chosen }] = useQuery();
  const [filter, setFilter] = useState<Filter>("All");
  const [whole, setWhole] = useState(false);
  useEffect(() => setFilter("All"), [chosen]);
  const listed = FILTERS[filter](steps);
  const focus = listed.findIndex(({ seq }) => String(seq) === chosen);
  const isShown = (index: number): boolean =>
    whole || index < EDGE || index >= listed.length - 2 * EDGE || (focus >= 0 && Math.abs(index - focus) < EDGE / 2);

  return (
    <Card
      title={counted(steps.length, "step")}
      aside={<Segments<Filter> label="Steps to show" value={filter} options={OPTIONS} onChange={setFilter} />}
      flush
    >
      {listed.length === 0 && (
        <p class="no-plot">{steps.length === 0 ? "The run has not begun." : "No step is of this kind."}</p>
      )}
      <ol class="timeline">
        {listed.map((step, index) =>
          isShown(index) ? (
            <Fragment key={step.seq}>
              {filter === "All" && step.stage !== listed[index - 1]?.stage && (
                <li class="stage">{STAGES[step.stage]}</li>
              )}
              <StepRow runId={run.runId} step={step} chosen={index === focus} />
            </Fragment>
          ) : (
            isShown(index - 1) && (
              <li key={step.seq} class="gap">
                <button type="button" class="link" onClick={() => setWhole(true)}>
                  Show the steps between
                </button>
              </li>
            )
          ),
        )}
      </ol>
    </Card>
  );
}

function StepRow({ runId, step, chosen }: { runId: string; step: Step; chosen: boolean }) {
  const { kind, activity, title, detail, result, durationMs, costUsd } = step;
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!chosen) return;
    setOpen(true);
    button.current?.focus({ preventScroll: true });
    button.current?.scrollIntoView({ block: "center" });
  }, [chosen]);

  return (
    <li class={`step kind-${kind} is-${result}`}>
      <button ref={button} type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={result === "running" ? "spinner" : ICONS[activity ?? kind]} />
        <span class="step-words">
          <span class="step-title">{kind === "model" && result !== "failed" ? "Model" : title}</span>
          {kind === "tool" && result !== "success" && <span class="step-result">{result}</span>}
          <span class="step-detail">{detail}</span>
        </span>
        <span class="number muted">{result !== "running" && durationMs > 0 && duration(durationMs)}</span>
        <span class="number">{costUsd > 0 && dollars(costUsd)}</span>
      </button>
      {open && <StepDetails runId={runId} step={step} />}
    </li>
  );
}

function StepDetails({ runId, step: { seq, at, kind, title, usage } }: { runId: string; step: Step }) {
  const text = useApi<StepText>(`/runs/${runId}/step?seq=${seq}`);
  const tokens =
    usage &&
    `${compact(usage.inputTokens)} tokens in, ${compact(usage.cacheReadTokens)} of them cached, ${compact(usage.outputTokens)} out`;
  return (
    <div class="step-details stack">
      <p class="stat-note">{[moment(at), kind === "model" && title, tokens].filter(Boolean).join(" · ")}</p>
      <Loaded from={text}>
        {({ sections }) =>
          sections.map((section, index) => (
            <Code key={index} label={kind === "model" ? section.title : sentence(section.title)} text={section.text} />
          ))
        }
      </Loaded>
    </div>
  );
}
