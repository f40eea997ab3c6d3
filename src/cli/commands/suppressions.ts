import { categoryStandings, listSuppressions, scopeOf, undoSuppression } from "../../app/reviews/memory.js";
import { findingRecord, type PostedFinding } from "../../domain/posted-finding.js";
import { oneLine } from "../../domain/text.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { indent, print, printable, printJson, type Style, styleFor } from "../terminal.js";

const HOW = { command: "by command", reaction: "with a thumbs-down", resolving: "by resolving it unchanged" };

export function list(options: GlobalOptions & { readonly repo?: string }): Promise<void> {
  return invoke(options, async ({ services }) => {
    const scope = options.repo === undefined ? {} : await scopeOf(services, options.repo);
    const [suppressed, categories] = [
      await listSuppressions(services, scope),
      await categoryStandings(services, scope),
    ];
    if (options.json) return printJson({ suppressions: suppressed.map(findingRecord), categories });
    const style = styleFor(process.stdout);
    print(suppressed.map((posted) => entryOf(posted, style)).join("\n\n") || "No finding is suppressed.");
    for (const repo of new Set(categories.map((each) => each.repo))) {
      print(`\n${style.bold("Useful findings")} in ${printable(repo)}, over 180 days`);
      for (const { category, useful, rated, quiet, mayBlock } of categories.filter((each) => each.repo === repo)) {
        const state = quiet ? style.yellow("  quiet") : mayBlock ? style.green("  may block") : "";
        print(`  ${category.padEnd(15)}${useful} of ${rated}${state}`);
      }
    }
  });
}

export function undo(id: string, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services, user }) => {
    const restored = await undoSuppression(services, id, user);
    if (options.json) printJson(findingRecord(restored));
    else print(`It may be raised again: ${oneLine(printable(restored.finding.title), 200)}`);
  });
}

function entryOf(posted: PostedFinding, style: Style): string {
  const { id, pullRequest, finding, dismissal, postedAt, ratedAt = postedAt } = findingRecord(posted);
  const { path, line, title } = finding;
  const { by = "a maintainer", how, reason } = dismissal ?? {};
  const why = `Dismissed on ${ratedAt.slice(0, 10)} by ${by}${how ? `, ${HOW[how]}` : ""}${reason ? `: ${reason}` : ""}`;
  const details = [`${path}:${line}  ${pullRequest.url}`, why].map((text) => oneLine(printable(text), 300));
  return `${style.bold(id)}  ${oneLine(printable(title), 200)}\n${indent(details.join("\n"))}`;
}
