import { sum } from "../core/format.js";

export interface Series {
  readonly name: string;
  readonly ink: "main" | "soft" | "warn" | "plain" | "faint";
  /** Null is unknown, and leaves a gap. */
  readonly values: readonly (number | null)[];
}

export interface Frame {
  /** The width that each position has. */
  readonly band: number;
  x(index: number): number;
  y(value: number): number;
}

interface Drawing {
  readonly series: readonly Series[];
  readonly frame: Frame;
}

const WIDEST_BAR = 28;

const below = (series: readonly Series[], layer: number, index: number): number =>
  sum(series.slice(0, layer), ({ values }) => values[index] ?? 0);

export function Line({ series, frame: { x, y, band } }: Drawing) {
  return series.map(({ name, ink, values }) => {
    const isKnown = (index: number): boolean => typeof values[index] === "number";
    const points = values.flatMap((value, index) => (value === null ? [] : { index, at: `${x(index)},${y(value)}` }));
    const dotted = points.filter(({ index }) => band > 14 || !(isKnown(index - 1) || isKnown(index + 1)));
    return (
      <g key={name} class={`ink-${ink}`}>
        <path class="line" d={points.map(({ index, at }) => (isKnown(index - 1) ? "L" : "M") + at).join("")} />
        <path class="dots" d={dotted.map(({ at }) => `M${at}h0`).join("")} />
      </g>
    );
  });
}

export function Bars({ series, frame: { x, y, band } }: Drawing) {
  const width = band < 4 ? band : Math.min(WIDEST_BAR, band * 0.7);
  return series.map(({ name, ink, values }, layer) => {
    const boxes = values.map((value, index) => {
      const floor = below(series, layer, index);
      return value ? `M${x(index) - width / 2},${y(floor)}V${y(floor + value)}h${width}V${y(floor)}Z` : "";
    });
    return <path key={name} class={`bars ink-${ink}`} d={boxes.join("")} />;
  });
}

export function Areas({ series, frame: { x, y, band } }: Drawing) {
  return series.map(({ name, ink, values }, layer) => {
    // Each value holds across its whole band, so that even one makes a shape.
    const edge = (level: number) =>
      values.flatMap((_, index) =>
        [-0.5, 0.5].map((side) => `${x(index) + side * band},${y(below(series, level, index))}`),
      );
    const [top, bottom] = [edge(layer + 1), edge(layer).reverse()];
    return (
      <g key={name} class={`ink-${ink}`}>
        <path class="area" d={`M${[...top, ...bottom].join("L")}Z`} />
        <path class="line" d={`M${top.join("L")}`} />
      </g>
    );
  });
}
