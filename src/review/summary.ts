import { z } from "zod";
import type { DiffEntry } from "../domain/change.js";
import type { Json } from "../domain/conversation.js";
import { lastEntry } from "../domain/journal.js";
import type { Review } from "../domain/review.js";
import { spendOf } from "../domain/spend.js";
import { clipMiddle, oneLine, plural } from "../domain/text.js";
import { showDiff } from "./change/file-diff.js";
import { completed, isTooLarge, splitByFolder } from "./change/split.js";
import type { ReviewContext } from "./context.js";
import { intentOf } from "./prompts/intent.js";
import { section, UNTRUSTED_RULE, untrustedSection } from "./prompts/sections.js";
import { prose } from "./report-tool.js";

const SYSTEM = `You summarise a change for the people who will review it. Call summarise once.

Say what the whole change does, in two to four plain sentences. Then name up to three risks, each one sentence: places where a reviewer should look hardest, such as changed interfaces, stored data or defaults. A risk is no claim of a fault, and there may be none. Do not repeat what is already reported, say nothing of whether tests pass, and give no approval.

${UNTRUSTED_RULE}`;

const ROOM = { diff: 16_000, files: 200, diffs: 20, outputTokens: 2000 };

const answer = z.object({
  summary: prose("Plain prose"),
  risks: z.array(z.string()).optional(),
  split: z
    .array(z.object({ title: z.string(), paths: z.array(z.string()) }))
    .optional()
    .describe("Only if you are told that the change is too large: smaller pull requests, in the order to merge them"),
});

/** The small model's words where there is one, else the reader's own overview, else a count of the files. */
export async function summarise(context: ReviewContext, draft: Review, signal: AbortSignal): Promise<Review> {
  const { files } = await context.change();
  const tooLarge = lastEntry(context.held.entries, "checks_finished")?.tooLarge || isTooLarge(files, draft.leftOut);
  const plain = {
    ...draft,
    summary: draft.summary || counted(files),
    split: tooLarge ? splitByFolder(files, draft.leftOut) : [],
  };
  if ((await context.settings()).models.small.length === 0 || !(await context.models())) return plain;

  const written = await askSmallModel(context, await describe(context, draft, tooLarge), signal);
  if (typeof written === "string")
    return { ...plain, notes: [...plain.notes, `The small model wrote no summary. ${written}`] };
  const split = tooLarge ? completed(written.split ?? [], files) : [];
  const risks = (written.risks ?? []).slice(0, 3).flatMap((risk) => oneLine(risk, 300) || []);
  return {
    ...plain,
    summary: written.summary,
    risks: [...plain.risks, ...risks],
    split: split.length > 1 ? split : plain.split,
  };
}

function counted(files: readonly DiffEntry[]): string {
  const sum = (side: "addedLines" | "removedLines") => files.reduce((lines, file) => lines + file[side], 0);
  return `The change adds ${plural(sum("addedLines"), "line")} and removes ${sum("removedLines")}, in ${plural(files.length, "file")}.`;
}

async function describe(context: ReviewContext, { summary, findings, risks, leftOut }: Review, tooLarge: boolean) {
  const { files } = await context.change();
  const skipped = new Set(leftOut.map(({ path }) => path));
  const shown = files.filter(({ path }) => !skipped.has(path)).slice(0, ROOM.diffs);
  const diffs = shown.map((file) => clipMiddle(showDiff(context.diffOf(file)), ROOM.diff / shown.length));
  const listed = files.slice(0, ROOM.files).map((file) => `${file.path} +${file.addedLines} -${file.removedLines}`);
  return [
    ...untrustedSection("What the change is for", "description", intentOf(context.held)),
    ...untrustedSection("Files", "files", listed.join("\n")),
    ...untrustedSection("Part of the diff", "diff", diffs.join("\n\n")),
    ...untrustedSection("A reader's notes on the latest commits", "notes", summary),
    ...untrustedSection(
      "Already reported",
      "findings",
      clipMiddle([...findings.map(({ title }) => title), ...risks].join("\n"), 3000),
    ),
    ...section("Size", tooLarge ? "The change is too large to review well. Say how to split it." : ""),
  ].join("\n\n");
}

/** The answer, or why there is none. */
async function askSmallModel(context: ReviewContext, text: string, signal: AbortSignal) {
  const { held } = context;
  const models = await context.models();
  const model = models?.describe("small");
  const remainingUsd = (await context.budgetUsd()) - spendOf(held.entries).usd;
  const reservedUsd = model?.maxCostUsd(Math.ceil((SYSTEM + text).length / 3), ROOM.outputTokens) ?? 0;
  if (!models || !model || reservedUsd > remainingUsd) return "The budget does not cover it.";

  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(answer, { io: "input" });
  held.announce(`Asking ${model.id} for the summary`);
  const outcome = await models.complete({
    role: "small",
    system: SYSTEM,
    tools: [{ name: "summarise", description: "Give the summary.", inputSchema: inputSchema as Json }],
    messages: [{ role: "user", text: text.toWellFormed() }],
    maxOutputTokens: ROOM.outputTokens,
    remainingUsd,
    signal,
    onNotice: held.announce,
  });
  await held.append(outcome.charges.map((charge) => ({ type: "model_charged", charge })));
  signal.throwIfAborted();
  if (!outcome.ok) return outcome.reason;
  return answer.safeParse(outcome.message.calls[0]?.input).data ?? "Its answer could not be read.";
}
