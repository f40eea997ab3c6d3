import { closeness, namesake } from "../../codebase/impact/test-names.js";
import { numberLines } from "../../codebase/line-window.js";
import { nearestFirst } from "../../codebase/symbols/layout.js";
import type { Candidate } from "../../domain/review-events.js";
import { readTestSource, type TestBlock } from "../../proof/reading/test-blocks.js";
import { languageOf } from "../../proof/reading/tokens.js";
import { testFilesIn } from "../../proof/trial.js";
import type { Span } from "../change/file-diff.js";
import type { ReviewContext } from "../context.js";
import { definitionsAround, linesOf } from "../findings/place.js";

const MOST = { files: 12, startLines: 40, caseLines: 40, characters: 1800 };
/** A file with no test in it, such as a helper, teaches nothing, however near it is. */
const WEIGHT = { hasCases: 16, usesTheCode: 4, imports: 2, name: 2, closeness: 1 };

interface Example {
  readonly path: string;
  readonly lines: readonly string[];
  readonly blocks: readonly TestBlock[];
  readonly fit: number;
}

/** How tests are written here: the start of the most fitting test file, and its case that is nearest to the suspected code. */
export async function exampleTest(context: ReviewContext, candidate: Candidate): Promise<string> {
  const { head } = await context.change();
  const { symbols } = await context.codebase();
  const names = (await definitionsAround(symbols, candidate)).map(({ name }) => name);
  const [named, near] = [namesake(candidate.path), closeness(candidate.path)];

  const examples: Example[] = [];
  for (const path of await testsFor(context, candidate.path)) {
    const lines = await linesOf(head, path);
    const blocks = readTestSource(path, lines.join("\n"))?.blocks ?? [];
    const fit =
      WEIGHT.hasCases * Number(blocks.length > 0) +
      WEIGHT.usesTheCode * blocks.reduce((most, block) => Math.max(most, useOf(names, block)), 0) +
      WEIGHT.imports * Number((await symbols.importsOf(path)).includes(candidate.path)) +
      WEIGHT.name * named(path) +
      WEIGHT.closeness * near(path);
    examples.push({ path, lines, blocks, fit });
  }
  const [best] = examples.sort((first, second) => second.fit - first.fit);
  return best ? show(best, names) : "";
}

/** Those that the module's own runner takes: the related ones, then the nearest. Its own language comes first. */
async function testsFor(context: ReviewContext, path: string): Promise<string[]> {
  const project = await context.project();
  const module = project.moduleOf(path);
  const related = (await context.testsNear([path])).filter((test) => project.roleOf(test) === "test");
  const own = module ? await testFilesIn((await context.change()).head, project, module) : [];
  const all = [...new Set([...related, ...nearestFirst(own, path)])].filter(
    (test) => project.moduleOf(test)?.tests?.covers?.(test) !== false,
  );
  const kindred = all.filter((test) => languageOf(test) === languageOf(path));
  return (kindred.length > 0 ? kindred : all).slice(0, MOST.files);
}

/** From 0 to 1. `names` are the outermost first, and the innermost says most. */
function useOf(names: readonly string[], { tokens }: TestBlock): number {
  const deepest = names.findLastIndex((name) => tokens.some(({ kind, text }) => kind === "word" && text === name));
  return deepest < 0 ? 0 : (deepest + 1) / names.length;
}

const spanOf = ({ tokens }: TestBlock): Span => ({ line: tokens[0]?.line ?? 1, endLine: tokens.at(-1)?.line ?? 1 });

function show({ path, lines, blocks }: Example, names: readonly string[]): string {
  const numbered = (line: number, endLine: number) =>
    numberLines(lines, { first: line, lines: endLine - line + 1, characters: MOST.characters }).text;
  const isWhole = (block: TestBlock) => Number(spanOf(block).endLine - spanOf(block).line < MOST.caseLines);
  const [best] = blocks.toSorted((a, b) => useOf(names, b) - useOf(names, a) || isWhole(b) - isWhole(a));
  if (!best || !blocks[0]) return `## ${path}\n${numbered(1, MOST.startLines)}`;
  const { line, endLine } = spanOf(best);
  const startEnd = Math.min(MOST.startLines, spanOf(blocks[0]).line - 1);
  const parts = [
    numbered(1, startEnd),
    line > startEnd + 1 ? "..." : "",
    numbered(line, Math.min(endLine, line + MOST.caseLines)),
  ];
  return [`## ${path}`, ...parts.filter(Boolean)].join("\n");
}
