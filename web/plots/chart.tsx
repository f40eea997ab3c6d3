import { useState } from "preact/hooks";
import { Meter, Scroller, type Tone } from "../ui/parts.js";
import { TableHead } from "../ui/table-head.js";
import { Plot, type PlotData } from "./plot.js";

/** A plot with its legend, and the same values as a table. */
export function Chart({ data, height }: { readonly data: PlotData; readonly height: number }) {
  const [asTable, setAsTable] = useState(false);
  return (
    <div class="chart">
      {asTable ? <Values data={data} /> : <Plot data={data} height={height} />}
      <div class="legend">
        {data.series.map(({ name, ink }) => (
          <span key={name} class={`key ink-${ink}`}>
            {name}
          </span>
        ))}
        <button type="button" class="link" onClick={() => setAsTable(!asTable)}>
          {asTable ? "Show plot" : "Show table"}
          <span class="unseen"> of {data.title}</span>
        </button>
      </div>
    </div>
  );
}

const Values = ({ data: { title, axis, labels, series, format } }: { readonly data: PlotData }) => (
  <Scroller label={title}>
    <table>
      <TableHead words={[axis]} numbers={series.map(({ name }) => name)} />
      <tbody>
        {labels.map((label, index) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            {series.map(({ name, values }) => (
              <td key={name} class="number">
                {typeof values[index] === "number" ? format(values[index]) : "Unknown"}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </Scroller>
);

interface Rank {
  readonly label: string;
  readonly value: number;
  readonly text: string;
  readonly href?: string;
  readonly tone?: Tone;
}

/** Horizontal bars, each with its name and value in words. */
export function Ranking({ rows }: { readonly rows: readonly Rank[] }) {
  const most = Math.max(...rows.map(({ value }) => value));
  return (
    <ul class="ranking">
      {rows.map(({ label, value, text, href, tone }) => (
        <li key={href ?? label}>
          {href ? <a href={href}>{label}</a> : <span>{label}</span>}
          <Meter share={value / most} tone={tone} />
          <span class="number">{text}</span>
        </li>
      ))}
    </ul>
  );
}
