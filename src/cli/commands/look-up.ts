import { lookUpFile, lookUpSymbol } from "../../app/search/look-up.js";
import { describeFile, describeSymbol } from "../../codebase/reports/report-text.js";
import { indexBar } from "../index-bar.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { withProgress } from "../task-progress.js";
import { print, printable, printJson } from "../terminal.js";

interface LookUpOptions extends GlobalOptions {
  readonly repo: string;
  readonly rev?: string;
  readonly file?: boolean;
}

export function lookUp(text: string, options: LookUpOptions): Promise<void> {
  const order = { repo: options.repo, rev: options.rev, text };
  return invoke(options, async ({ services, signal }) => {
    const found = await withProgress(signal, async (watching) => {
      const ask = options.file ? lookUpFile : lookUpSymbol;
      return ask(services, order, { ...watching, onProgress: indexBar(watching.onProgress) });
    });
    const report = services.redactor.deep(found);
    if (options.json) return printJson(report);
    print(printable("outline" in report ? describeFile(report) : describeSymbol(report)));
    if (report.editsLeftOut) print("Uncommitted edits were not searched: the working tree is too large.");
  });
}
