import { join } from "node:path";
import type { ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import { isInTree, tidyPath } from "../agent/tools/paths.js";
import { fileEdits } from "../app/runs/file-edits.js";
import type { Services } from "../app/services.js";
import { isRecord } from "../config/document.js";
import type { StoredChange } from "../domain/change.js";
import { codeBlock } from "../domain/code-block.js";
import type { Json } from "../domain/conversation.js";
import { type EntryOf, type JournalEntry, lastEntry } from "../domain/journal.js";
import { pinnedBase } from "../domain/pinned-base.js";
import type { Run } from "../domain/run.js";
import { clipMiddle, oneLine } from "../domain/text.js";
import type { RunObserver } from "../engine/held-run.js";
import type { Editor } from "./editor.js";
import { planOf } from "./plan.js";

const SHOWN_OUTPUT = 8000;
const NO_CHANGES: readonly StoredChange[] = [];
const KINDS: readonly (readonly [RegExp, ToolKind])[] = [
  [/__/, "fetch"],
  [/^(?:read_file|git_diff)$/, "read"],
  [/^(?:search_|find_|file_info)/, "search"],
  [/^(?:edit|write)_file$/, "edit"],
  [/^run/, "execute"],
  [/^plan$/, "think"],
];

export const shownAsCode = (text: string): ToolCallContent => ({
  type: "content",
  content: { type: "text", text: codeBlock(text) },
});

/** Turns a run's journal into the editor's messages, plan, tool calls and diffs, as it grows. */
export class RunView implements RunObserver {
  readonly #entries: JournalEntry[] = [];
  #open: { readonly id: string; readonly before: readonly StoredChange[] } | undefined;
  #shownPlan = "";

  constructor(
    private readonly services: Services,
    private readonly editor: Editor,
    readonly run: Run,
  ) {}

  /** Also shows what another process has done, such as an approval on the command line. */
  async catchUp(): Promise<void> {
    const { id } = this.run;
    for (const entry of await this.services.store.journals.read(id, this.#entries.at(-1)?.seq)) this.onEntry(id, entry);
  }

  onAnnouncement(_: string, text: string): void {
    this.editor.update({
      sessionUpdate: "agent_thought_chunk",
      content: { type: "text", text: `${codeSpan(text)}\n\n` },
    });
  }

  onEntry(_: string, entry: JournalEntry): void {
    if (entry.seq <= (this.#entries.at(-1)?.seq ?? 0)) return;
    this.#entries.push(entry);
    this.#show(entry);
    const entries = planOf(this.#entries);
    if (JSON.stringify(entries) !== this.#shownPlan) this.editor.update({ sessionUpdate: "plan", entries });
    this.#shownPlan = JSON.stringify(entries);
  }

  /** The diffs from `from`, which by default is the base, to the files as they are now. */
  diffs(from: readonly StoredChange[] = []): () => Promise<ToolCallContent[]> {
    const to = this.#changes;
    return async () => {
      if (from === to) return [];
      const edits = await fileEdits(this.services, this.run, { from, to, ...pinnedBase(this.#entries) });
      return edits.map(({ path, before = null, after }) =>
        after === undefined
          ? shownAsCode(`${path} changed, and is not shown.`)
          : { type: "diff", path: join(this.run.request.repo, path), oldText: before, newText: after },
      );
    };
  }

  get #changes(): readonly StoredChange[] {
    return lastEntry(this.#entries, "checkpoint_saved")?.changes ?? NO_CHANGES;
  }

  #show(entry: JournalEntry): void {
    if (entry.type === "model_replied" && entry.message.text.trim()) this.editor.say(entry.message.text);
    else if (entry.type === "warning_raised" || entry.type === "egress_refused")
      this.editor.say(`Warning: ${entry.text}`);
    else if (entry.type === "proof_recorded")
      this.editor.say(`Proof: **${entry.proof.verdict}**. ${entry.proof.reason}`);
    else if (entry.type === "tool_started") this.#start(entry.seq, entry.name, entry.input);
    else if (entry.type === "tool_finished") this.#finish(entry);
    else if (entry.type === "finish_requested") this.#end("completed");
    else if (entry.type === "run_ended") this.#end("failed");
  }

  #start(seq: number, name: string, input: Json, target?: string): void {
    this.#open = { id: `${this.run.id}-${seq}`, before: this.#changes };
    const { path, command, query, name: symbol, title } = isRecord(input) ? input : ({} as Record<string, Json>);
    const subject = [target, command, query, symbol, path, title].find((value) => typeof value === "string") ?? "";
    const file = typeof path === "string" && !name.includes("__") ? tidyPath(path) : undefined;
    this.editor.update({
      sessionUpdate: "tool_call",
      toolCallId: this.#open.id,
      title: `${name} ${subject && codeSpan(subject)}`.trim(),
      kind: KINDS.find(([pattern]) => pattern.test(name))?.[1] ?? "other",
      status: "in_progress",
      rawInput: input,
      locations: file && isInTree(file) ? [{ path: join(this.run.request.repo, file) }] : [],
    });
  }

  #finish({ seq, name, output, activity }: EntryOf<"tool_finished">): void {
    // The harness answers `finish` long after it was shown as done. A call that policy stopped never started.
    if (!this.#open && name === "finish") return;
    if (!this.#open) this.#start(seq, name, {}, activity.target);
    const succeeded = activity.result === "success";
    this.#end(succeeded ? "completed" : "failed", succeeded && activity.kind === "edit" ? undefined : output);
  }

  #end(status: "completed" | "failed", output?: string): void {
    if (!this.#open) return;
    const { id: toolCallId, before } = this.#open;
    this.#open = undefined;
    const diffs = this.diffs(before);
    const said = output === undefined ? [] : [shownAsCode(clipMiddle(output, SHOWN_OUTPUT))];
    this.editor.update(async () => {
      const content = [...(await diffs().catch(() => [])), ...said];
      return { sessionUpdate: "tool_call_update", toolCallId, status, content };
    });
  }
}

const codeSpan = (text: string): string => `\`${oneLine(text, 120).replaceAll("`", "'")}\``;
