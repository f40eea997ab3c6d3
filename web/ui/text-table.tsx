import type { Formats, Table } from "../../src/domain/evaluation-tables.js";
import { dollars, duration } from "../core/format.js";
import { Scroller } from "./parts.js";
import { TableHead } from "./table-head.js";

export const FORMATS: Formats = { usd: dollars, ms: duration };

/** A table of figures that are already in words. The first cell of a row names it. */
export const TextTable = ({ label, table: { head, rows } }: { readonly label: string; readonly table: Table }) => (
  <Scroller label={label}>
    <table class="tall text-table">
      {head && <TableHead words={head.slice(0, 1)} numbers={head.slice(1)} />}
      <tbody>
        {rows.map(([name, ...cells]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            {cells.map((cell, column) => (
              <td key={column} class="number">
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </Scroller>
);
