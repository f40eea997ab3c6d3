import { type MiningOrder, type MiningResult, mine } from "../../app/evaluation/mine.js";
import { oneLine, plural, shellQuote } from "../../domain/text.js";
import { DROP_REASONS, type Drop } from "../../evaluation/mining/candidates.js";
import { type GlobalOptions, invoke } from "../invocation.js";
import { withProgress } from "../task-progress.js";
import { print, printable, printJson } from "../terminal.js";

interface MineOptions extends GlobalOptions, Omit<MiningOrder, "reviews"> {
  readonly reviews?: boolean;
}

export function mineTasks(options: MineOptions): Promise<void> {
  return invoke(options, async ({ services, signal }) => {
    const result = await withProgress(signal, (watching) =>
      mine(
        services,
        { ...options, reviews: options.reviews ?? false },
        { ...watching, onTask: ({ id, ticket }) => watching.log(`+ ${id} ${oneLine(ticket.title, 80)}`) },
      ),
    );
    const tasks = result.found.map(({ id, type, language, kind, ticketFrom, ticket: { title } }) => ({
      id,
      type,
      language,
      kind,
      ticketFrom,
      title,
    }));
    const { found: _, ...rest } = result;
    if (options.json) printJson({ ...rest, tasks });
    else print(printable(miningView(result)));
    process.exitCode = tasks.length > 0 ? 0 : 1;
  });
}

function miningView({ file, found, tasksInFile, dropped, endedBy }: MiningResult): string {
  const byReason = new Map<Drop["reason"], { count: number; example?: string }>();
  for (const { id, reason, detail } of dropped) {
    const { count = 0, example = detail && `${id}: ${detail}` } = byReason.get(reason) ?? {};
    byReason.set(reason, { count: count + 1, example });
  }
  const reasons = [...byReason]
    .sort((first, second) => second[1].count - first[1].count)
    .flatMap(([reason, { count, example }]) => [
      `${String(count).padStart(6)}  ${DROP_REASONS[reason]}`,
      ...(example ? [`        ${oneLine(example, 300)}`] : []),
    ]);
  const fromMessages = found.filter(({ type, ticketFrom }) => type === "fix" && ticketFrom === "commit_message").length;
  return [
    `Found ${plural(found.length, "task")} among ${plural(found.length + dropped.length, "candidate")}.`,
    ...(reasons.length > 0 ? ["\nDropped, because the change:", ...reasons, ""] : []),
    ...(endedBy === "limit" ? ["Mining stopped at --limit. Repeat it with a higher one to look further."] : []),
    ...(endedBy === "environment"
      ? ["Mining stopped, since the last candidates could not be installed or tested. Try `pullwright doctor --repo`."]
      : []),
    ...(fromMessages > 0
      ? [
          `For ${plural(fromMessages, "task")} the ticket is the commit's message, which often gives the fix away.`,
          "Connect the forge or tracker to get the tickets that commits name.",
        ]
      : []),
    ...(tasksInFile > 0
      ? [`${file} has ${plural(tasksInFile, "task")}. Next: pullwright eval run ${shellQuote(file)}`]
      : []),
  ].join("\n");
}
