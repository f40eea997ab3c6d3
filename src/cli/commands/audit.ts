import { once } from "node:events";
import { checkAudit } from "../../app/audit/check.js";
import { type AuditRow, auditRows } from "../../app/audit/export.js";
import { findRun } from "../../app/runs/find-run.js";
import { CSV_BOM, csvLine } from "../../domain/csv.js";
import { PullwrightError } from "../../domain/errors.js";
import { plural } from "../../domain/text.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { print, printable, printJson, styleFor } from "../terminal.js";

const COLUMNS = ["at", "chain", "runId", "seq", "by", "action", "target", "result", "diff", "hash"] as const;
const PROBLEMS_SHOWN = 50;

interface ExportOptions extends GlobalOptions {
  readonly format: "jsonl" | "csv";
  readonly run?: string;
  readonly since?: number;
  readonly until?: number;
}

export function check(options: GlobalOptions & { readonly head?: string }): Promise<void> {
  return invoke(options, async ({ services }) => {
    const result = await checkAudit(services.store, options.head);
    const { intact, runs, entries, notes, head, problems } = result;
    process.exitCode = intact ? 0 : 1;
    if (options.json) return printJson(result);
    const style = styleFor(process.stdout);
    const extent = `${plural(runs, "run")} with ${plural(entries, "event")}, and ${plural(notes, "note")} in the log`;
    print(`${intact ? style.green("Intact") : style.red(plural(problems.length, "problem"))}: ${extent}.`);
    for (const problem of problems.slice(0, PROBLEMS_SHOWN)) print(`  ${printable(problem)}`);
    if (problems.length > PROBLEMS_SHOWN) print("  Add --json for all of them.");
    if (intact && head)
      print(`Head: ${head}\nKeep it elsewhere. Given to --head later, it shows that nothing was rewritten.`);
  });
}

export function exportRows(options: ExportOptions): Promise<void> {
  if (options.json)
    throw new PullwrightError("usage", "An export is not one JSON document.", "Leave out --json for JSON Lines.");
  return invoke(options, async ({ services, signal }) => {
    const runId = options.run === undefined ? undefined : (await findRun(services, options.run)).id;
    const isCsv = options.format === "csv";
    if (isCsv) process.stdout.write(CSV_BOM + csvLine([...COLUMNS, "detail"]));
    for await (const row of auditRows(services, { runId, since: options.since, until: options.until })) {
      signal.throwIfAborted();
      if (!process.stdout.write(isCsv ? csvRow(row) : `${JSON.stringify(row)}\n`)) await once(process.stdout, "drain");
    }
  });
}

const csvRow = (row: AuditRow): string => csvLine([...COLUMNS.map((name) => row[name]), JSON.stringify(row.detail)]);
