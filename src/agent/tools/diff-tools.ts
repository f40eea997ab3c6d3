import { z } from "zod";
import { formatChanges } from "../../codebase/format.js";
import { currentAttempt } from "../../domain/attempts.js";
import type { DiffEntry } from "../../domain/change.js";
import { isErrorOfKind } from "../../domain/errors.js";
import { entriesOf } from "../../domain/journal.js";
import { oneLine } from "../../domain/text.js";
import { blocked, defineTool, failed, succeeded, type Tool } from "../tool.js";
import { listPaths } from "./paths.js";
import { beyondPlan } from "./plan-tools.js";
import { capAndSpill } from "./spill.js";
import type { ToolContext } from "./tool-context.js";

const DIFF_LENGTH = 24_000;
/** A diff is reviewed again once its size is off by this many lines, and by this share, from each one reviewed. */
const MATERIAL = { lines: 20, share: 0.5 };
const REVIEW =
  "Not submitted yet. Review your diff as its reviewer would: does it do all that the ticket asks, is that tested, and is anything unrelated or left over? Fix what you find, then call finish again.";
const NO_CHANGE = "No file has changed, so there is nothing to submit. Make the change, or call hand_back.";

export const gitDiffTool = (context: ToolContext): Tool =>
  defineTool({
    name: "git_diff",
    description: "Show all of your changes, new files included.",
    tier: 0,
    kind: "read",
    schema: z.object({}),
    target: () => "diff",
    async run() {
      const diff = await currentDiff(context);
      return succeeded(diff.entries.length > 0 ? await diff.show() : "No changes.");
    },
  });

export const finishTool = (context: ToolContext): Tool =>
  defineTool({
    name: "finish",
    description:
      "Submit the change. The harness formats it, then proves and publishes it. If it answers with your diff or a failed proof, act on that and call finish again.",
    tier: 1,
    kind: "handoff",
    repeatable: true,
    judgesEdits: true,
    schema: z.object({
      title: z.string().trim().min(1).describe("Imperative, under 70 characters"),
      summary: z.string().describe("What you changed and why, in a few sentences for a reviewer"),
      risks: z.array(z.string()).optional(),
    }),
    target: ({ title }) => title,
    async run({ title, summary, risks = [] }, signal) {
      const changed = await context.changedPaths();
      if (changed.length === 0) return failed(NO_CHANGE);
      const objection = beyondPlan(context.plan, changed);
      if (objection) return blocked(`Not submitted. ${objection}`);

      const complaints = await format(context, signal);
      const diff = await currentDiff(context);
      if (diff.entries.length === 0) return failed(`The formatter undid your change. ${NO_CHANGE}`);
      const changedLines = diff.entries.reduce((sum, entry) => sum + entry.addedLines + entry.removedLines, 0);
      if (wasReviewed(context, changedLines)) return { completion: { title: oneLine(title, 200), summary, risks } };
      return {
        ...succeeded([REVIEW, ...complaints, await diff.show()].join("\n\n")),
        events: [{ type: "diff_reviewed", changedLines }],
      };
    },
  });

/** A formatter that cannot run is worth a mention, but is no reason to hold the change back. */
async function format(context: ToolContext, signal: AbortSignal): Promise<string[]> {
  const [workbench, base] = [await context.dependencies.workbench(), await context.base()];
  try {
    return await formatChanges({ project: context.dependencies.project, workbench, base, signal });
  } catch (error) {
    if (!isErrorOfKind(error, "environment", "workspace")) throw error;
    return [`The formatter could not run: ${oneLine(error.message, 600)}`];
  }
}

function wasReviewed(context: ToolContext, changedLines: number): boolean {
  return entriesOf(currentAttempt(context.dependencies.journal.entries), "diff_reviewed").some(
    (seen) =>
      Math.abs(changedLines - seen.changedLines) <= Math.max(MATERIAL.lines, seen.changedLines * MATERIAL.share),
  );
}

async function currentDiff(context: ToolContext) {
  const { repository, baseCommit } = context.dependencies;
  const workspace = await context.workspace();
  const tree = await repository.writeTree(baseCommit, await workspace.changes());
  const entries = await repository.diffEntries(baseCommit, tree);
  return {
    entries,
    async show(): Promise<string> {
      const text = await repository.diffText(baseCommit, tree);
      return `${listPaths(entries.map(describeEntry), 40)}\n\n${await capAndSpill(workspace, text, DIFF_LENGTH)}`;
    },
  };
}

const describeEntry = ({ path, status, binary, addedLines, removedLines }: DiffEntry): string =>
  `${path} (${status}, ${binary ? "binary" : `+${addedLines} -${removedLines}`})`;
