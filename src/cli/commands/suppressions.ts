import { categoryStandings, listSuppressions, scopeOf, undoSuppression } from "../../app/reviews/memory.js";
import type { PostedFinding } from "../../domain/posted-finding.js";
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
    if (options.json) return printJson({ suppressions: suppressed.map(recordOf), categories });
    const style = styleFor(process.stdout);
    print(suppressed.map((posted) => entryOf(posted, style)).join("\n\n") || "No finding is suppressed.");
    for (const repo of new Set(categories.map((each) => each.repo))) {
      print(`\n${style.bold("Useful findings")} in ${printable(repo)}, over 180 days`);
      for (const { category, overall, quiet, mayBlock } of categories.filter((each) => each.repo === repo)) {
        const state = quiet ? style.yellow("  quiet") : mayBlock ? style.green("  may block") : "";
        print(`  ${category.padEnd(15)}${overall.useful} of ${overall.rated}${state}`);
      }
    }
  });
}

export function undo(id: string, options: GlobalOptions): Promise<void> {
  return invoke(options, async ({ services, user }) => {
    const restored = await undoSuppression(services, id, user);
    if (options.json) printJson(recordOf(restored));
    else print(`It may be raised again: ${oneLine(printable(restored.finding.title), 200)}`);
  });
}

function recordOf({ id, repo, pullRequest, finding, dismissal, ratedAt, postedAt }: PostedFinding) {
  const { path, line, category, title } = finding;
  const dismissedAt = new Date(ratedAt ?? postedAt).toISOString();
  return { id, repo, pullRequest, path, line, category, title, ...dismissal, dismissedAt };
}

function entryOf(posted: PostedFinding, style: Style): string {
  const { id, pullRequest, path, line, title, by = "a maintainer", how, reason, dismissedAt } = recordOf(posted);
  const why = `Dismissed on ${dismissedAt.slice(0, 10)} by ${by}${how ? `, ${HOW[how]}` : ""}${reason ? `: ${reason}` : ""}`;
  const details = [`${path}:${line}  ${pullRequest.url}`, why].map((text) => oneLine(printable(text), 300));
  return `${style.bold(id)}  ${oneLine(printable(title), 200)}\n${indent(details.join("\n"))}`;
}
