import { readOrigins } from "../codebase/file-origin.js";
import type { Json } from "../domain/conversation.js";
import { lazy } from "../domain/lazy.js";
import type { Tool, ValidCall } from "./tool.js";
import { finishTool, gitDiffTool } from "./tools/diff-tools.js";
import { editFileTool, writeFileTool } from "./tools/edit-tools.js";
import { createIndexTools } from "./tools/index-tools.js";
import { handBackTool, planTool } from "./tools/plan-tools.js";
import { readFileTool, searchCodeTool } from "./tools/read-tools.js";
import { runTestsTool } from "./tools/run-tests-tool.js";
import { runTool } from "./tools/run-tool.js";
import { ToolContext, type ToolDependencies } from "./tools/tool-context.js";

export interface ToolDescription extends Omit<Tool, "validate"> {
  validate(input: Json): Omit<ValidCall, "run"> | { readonly problem: string };
}

/** What can be told of the tools before there is a workspace. Making them reads nothing but the budget. */
export function describeFixTools(budget: ToolDependencies["budget"]): ToolDescription[] {
  return createFixTools({ budget } as ToolDependencies);
}

/** The tools with which an agent resolves a ticket. */
export function createFixTools(dependencies: ToolDependencies): Tool[] {
  const context = new ToolContext(dependencies);
  return [
    searchCodeTool(context),
    ...createIndexTools({
      codebase: () => context.codebase(),
      context: lazy(async () => ({ project: dependencies.project, originOf: await readOrigins(await context.base()) })),
    }),
    readFileTool(context),
    planTool(context),
    editFileTool(context),
    writeFileTool(context),
    runTool(context),
    runTestsTool(context),
    gitDiffTool(context),
    finishTool(context),
    handBackTool(),
  ];
}
