import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { sum } from "../core/format.js";
import { labelled, ticksUpTo } from "./scale.js";
import { Areas, Bars, type Frame, Line, type Series } from "./shapes.js";

export interface PlotData {
  readonly title: string;
  /** What the horizontal axis counts, and the name of each position on it. */
  readonly axis: string;
  readonly labels: readonly string[];
  /** Bars and areas are stacked. */
  readonly series: readonly Series[];
  readonly shape: "line" | "bars" | "areas";
  /** Each is drawn if the axis reaches it, and `always` makes it do so. */
  readonly guides?: readonly { readonly label: string; readonly value: number; readonly always?: boolean }[];
  format(value: number): string;
  tick?(value: number): string;
  /** The positions count from 1, so round ones are labelled. */
  readonly numbered?: boolean;
  /** The values are counts. */
  readonly whole?: boolean;
}

const MARGIN = { top: 10, right: 4, bottom: 22 };
const CHARACTER = 6.6;
const KEYS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1, Home: -1e9, End: 1e9 };

/** A `small` plot is only a picture. Any other can be read point by point, with a pointer or the arrow keys. */
export function Plot({ data, height, small }: { data: PlotData; height: number; small?: boolean }) {
  const { title, labels, series, shape, guides = [], format, tick = format } = data;
  const [box, width] = useWidth();
  const [chosen, choose] = useState<number>();
  const totals =
    shape === "line"
      ? series.flatMap(({ values }) => values.map((value) => value ?? 0))
      : labels.map((_, index) => sum(series, ({ values }) => values[index] ?? 0));
  const most = Math.max(...totals, ...guides.map(({ value, always }) => (always ? value : 0)));
  const ticks = ticksUpTo(most, small ? 2 : 4, data);
  const top = ticks.at(-1) ?? 1;
  const left = 10 + CHARACTER * Math.max(...ticks.map((value) => tick(value).length));
  const right = width - MARGIN.right;
  const band = (right - left) / labels.length;
  const frame: Frame = {
    band,
    x: (index) => left + band * (index + 0.5),
    y: (value) => MARGIN.top + (height - MARGIN.top - MARGIN.bottom) * (1 - value / top),
  };
  const { x, y } = frame;
  const move = (index: number) => choose(Math.min(labels.length - 1, Math.max(0, index)));
  const valuesAt = (index: number) =>
    series.map(({ values }) => values[index] ?? null).map((value) => (value === null ? "unknown" : format(value)));
  const current = Math.min(chosen ?? labels.length, labels.length - 1);
  const Shape = { line: Line, bars: Bars, areas: Areas }[shape];

  const picture = width > 0 && (
    <svg width={width} height={height} aria-hidden="true">
      {ticks.map((value) => (
        <g key={value}>
          <line class={value === 0 ? "axis" : "grid"} x1={left} x2={right} y1={y(value)} y2={y(value)} />
          <text x={left - 8} y={y(value) + 4} text-anchor="end">
            {tick(value)}
          </text>
        </g>
      ))}
      {(small
        ? [0, labels.length - 1]
        : labelled(labels.length, Math.floor((right - left) / 64), { round: data.numbered })
      ).map((index) => {
        const half = (CHARACTER * (labels[index]?.length ?? 0)) / 2;
        return (
          <text
            key={index}
            x={Math.max(left + half - 4, Math.min(x(index), width - half))}
            y={height - 4}
            text-anchor="middle"
          >
            {labels[index]}
          </text>
        );
      })}
      {chosen !== undefined && <line class="cursor" x1={x(current)} x2={x(current)} y1={y(top)} y2={y(0)} />}
      <Shape series={series} frame={frame} />
      {guides
        .filter(({ value }) => value <= top)
        .map(({ label, value }) => (
          <g key={label} class="guide">
            <line x1={left} x2={right} y1={y(value)} y2={y(value)} />
            {!small && (
              <text x={left + 6} y={y(value) + (y(value) < 24 ? 14 : -6)}>
                {label} {format(value)}
              </text>
            )}
          </g>
        ))}
    </svg>
  );
  const size = { height: `${height}px` };
  if (small) {
    return (
      <div ref={box} class="plot" style={size}>
        {picture}
      </div>
    );
  }
  const spoken = valuesAt(current).map((value, index) => `${series[index]?.name} ${value}`);
  return (
    <div
      ref={box}
      class="plot"
      style={size}
      role="slider"
      tabIndex={0}
      aria-label={title}
      aria-valuemin={1}
      aria-valuemax={labels.length}
      aria-valuenow={current + 1}
      aria-valuetext={`${labels[current]}: ${spoken.join(", ")}`}
      onPointerMove={(event) =>
        move(Math.floor((event.clientX - event.currentTarget.getBoundingClientRect().x - left) / band))
      }
      onPointerLeave={() => choose(undefined)}
      onBlur={() => choose(undefined)}
      onKeyDown={(event) => {
        const step = KEYS[event.key];
        if (step === undefined) return;
        event.preventDefault();
        move(current + step);
      }}
    >
      {picture}
      {chosen !== undefined && (
        <div
          class="readout"
          style={x(current) > width / 2 ? { right: `${width - x(current) + 10}px` } : { left: `${x(current) + 10}px` }}
        >
          <strong>{labels[current]}</strong>
          {valuesAt(current).map((value, index) => (
            <span key={index} class={`key ink-${series[index]?.ink}`}>
              {series[index]?.name} <b>{value}</b>
            </span>
          ))}
        </div>
      )}
    </div>
  );
}

function useWidth() {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return [box, width] as const;
}
