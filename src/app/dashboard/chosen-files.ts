import type { Plan } from "../../domain/agent-events.js";
import { entriesOf, type JournalEntry, lastEntry } from "../../domain/journal.js";
import type { ChosenFile } from "../../domain/run-story.js";
import { oneLine } from "../../domain/text.js";

/** Every file that the agent was offered, read, planned or changed, and what led to it. Changed ones come first. */
export function chosenFiles(entries: readonly JournalEntry[], plan: Plan | undefined): ChosenFile[] {
  const planned = new Set(plan?.files);
  const changed = new Set(lastEntry(entries, "checkpoint_saved")?.changes.map(({ path }) => path));
  const offered = lastEntry(entries, "working_set_chosen")?.workingSet.files ?? [];
  const tools = entriesOf(entries, "tool_finished").filter(({ activity }) => activity.result === "success");
  const searches = tools.filter(({ activity }) => activity.kind === "search");
  const reads = new Map<string, number>();
  for (const { name, activity } of tools) {
    if (name === "read_file") reads.set(activity.target, (reads.get(activity.target) ?? 0) + 1);
  }

  return [...new Set([...changed, ...planned, ...offered.map(({ path }) => path), ...reads.keys()])].map((path) => {
    const search = searches.find(({ output }) => output.includes(path));
    const times = reads.get(path);
    const rank = offered.findIndex((file) => file.path === path);
    const reasons = [
      ...(rank >= 0 ? [`Ranked ${rank + 1} of ${offered.length} for the ticket: ${offered[rank]?.why}`] : []),
      ...(search ? [`Found by ${search.name}: ${oneLine(search.activity.target, 80)}`] : []),
      ...(times ? [`Read by the agent${times > 1 ? `, ${times} times` : ""}`] : []),
      ...(planned.has(path) ? ["Named in the plan"] : []),
    ];
    return { path, reasons, planned: planned.has(path), changed: changed.has(path) };
  });
}
