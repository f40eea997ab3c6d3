import { z } from "zod";
import type { Codebase } from "../../codebase/codebase.js";
import { rankFiles } from "../../codebase/ranking/rank-files.js";
import { type FileContext, fileReport } from "../../codebase/reports/file-report.js";
import { describeBlame, describeFile, describeSymbol } from "../../codebase/reports/report-text.js";
import { symbolReport } from "../../codebase/reports/symbol-report.js";
import { explain } from "../../domain/errors.js";
import { oneLine } from "../../domain/text.js";
import { defineTool, failed, succeeded, type Tool, type ToolAnswer } from "../tool.js";
import { pathSchema, tidyPath } from "./paths.js";

export interface IndexToolDependencies {
  /** Asked at each call, so it can hold the latest edits. */
  codebase(): Promise<Codebase>;
  /** Without it, `file_info` leaves out tests and the build module, and knows a generated file only by its header. */
  context?(): Promise<FileContext>;
}

const RANKED_FILES = 12;

/** The tools that answer from the index. They only read, and need no sandbox. */
export function createIndexTools(dependencies: IndexToolDependencies): Tool[] {
  return [findFilesTool(dependencies), findSymbolTool(dependencies), fileInfoTool(dependencies)];
}

const findFilesTool = ({ codebase }: IndexToolDependencies): Tool =>
  defineTool({
    name: "find_files",
    description: "Rank the files by how well they fit a description, an error message or a stack trace.",
    tier: 0,
    kind: "search",
    schema: z.object({ query: z.string().min(1).max(20_000) }),
    target: ({ query }) => query,
    run: ({ query }) =>
      fromIndex(codebase, async (known) => {
        const files = await rankFiles(known, query, { limit: RANKED_FILES });
        return succeeded(files.map(({ path, why }) => `${path}: ${why}`).join("\n") || "No file holds these words.");
      }),
  });

export const findSymbolTool = ({ codebase }: IndexToolDependencies): Tool =>
  defineTool({
    name: "find_symbol",
    description:
      "Where a name is defined, what it calls, its callers and its other uses in any language. Takes name, Class.method, a table or a /route.",
    tier: 0,
    kind: "search",
    schema: z.object({
      name: z.string().trim().min(1).max(300),
      path: pathSchema.optional().describe("Picks among definitions"),
    }),
    target: ({ name }) => name,
    run: ({ name, path }) =>
      fromIndex(codebase, async (known) =>
        succeeded(describeSymbol(await symbolReport(known, name, path && tidyPath(path)))),
      ),
  });

const fileInfoTool = ({ codebase, context }: IndexToolDependencies): Tool =>
  defineTool({
    name: "file_info",
    description:
      "A file's outline, imports, dependants, tests, owners and history. With line, the commits that last changed those lines instead.",
    tier: 0,
    kind: "search",
    schema: z.object({ path: pathSchema, line: z.int().min(1).optional(), endLine: z.int().min(1).optional() }),
    target: ({ path }) => tidyPath(path),
    run: ({ path: given, line, endLine }) =>
      fromIndex(codebase, async (known) => {
        const path = tidyPath(given);
        if (!known.files.file(path)) return failed(`There is no file ${path}. Try find_files.`);
        if (line === undefined) return succeeded(describeFile(await fileReport(known, path, await context?.())));
        return succeeded(describeBlame(await known.history.blame(path, line, Math.max(line, endLine ?? line))));
      }),
  });

/** A run can do without the index, so its failure is an answer and not the end. */
async function fromIndex(open: () => Promise<Codebase>, ask: (codebase: Codebase) => Promise<ToolAnswer>) {
  try {
    return await ask(await open());
  } catch (error) {
    return failed(`The index could not answer: ${oneLine(explain(error), 500)}`);
  }
}
