import { resolve } from "node:path";
import { type CopiedState, moveState, restoreState } from "../../app/state/copy-state.js";
import { plural } from "../../domain/text.js";
import type { RowCounts } from "../../ports/state-transfer.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { print, printable, printJson, styleFor } from "../terminal.js";

export function backup(named: string, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services, signal }) => {
    const file = resolve(named);
    const tables = await (await services.stateTransfer()).backUp(file, signal);
    if (options.json) return printJson({ file, tables });
    print(`Saved ${extentOf(tables)} to ${printable(file)}.`);
    if (tables.artifacts) print(`It does not hold the bucket's ${plural(tables.artifacts, "file")}.`);
  });
}

export function restore(named: string, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services, signal }) => {
    report("Restored", await restoreState(services, resolve(named), signal), options);
  });
}

export function move(options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services, signal }) => {
    report("Moved", await moveState(services, signal), options);
    if (options.json) return;
    print("Unfinished runs go on from PostgreSQL. Keep its URL set: without it, commands use the old pullwright.db.");
  });
}

function report(verb: string, copied: CopiedState, { json }: GlobalOptions): void {
  const { intact, problems } = copied.audit;
  process.exitCode = intact ? 0 : 1;
  if (json) {
    printJson(copied);
    return;
  }
  const style = styleFor(process.stdout);
  const chain = intact
    ? `is ${style.green("intact")}`
    : `has ${style.red(plural(problems.length, "problem"))}, as its source does; \`pullwright audit check\` lists them`;
  print(`${verb} ${extentOf(copied.tables)}. The audit chain ${chain}.`);
}

function extentOf(tables: RowCounts): string {
  const rows = Object.values(tables).reduce((sum, count) => sum + count, 0);
  return `${plural(tables.runs ?? 0, "run")} (${plural(rows, "row")})`;
}
