import { posix } from "node:path";
import { numberLines } from "../../codebase/line-window.js";
import type { LocatedDefinition, Reference, Symbols } from "../../codebase/symbols/symbols.js";
import { clipMiddle } from "../../domain/text.js";
import { isTestOrDocs } from "../../policy/changes/sensitive.js";
import { changedRows, type FileDiff, type Span, showDiff } from "../change/file-diff.js";
import type { ReviewContext } from "../context.js";
import { likelyCallers } from "../findings/callers.js";
import { overlaps } from "../findings/earlier.js";
import { linesOf } from "../findings/place.js";

/** A changed definition up to this long is shown whole. */
const WHOLE_LINES = 120;
const COMMENT = { lines: 25, pattern: /^\s*(\/\/|\/?\*|#|@|--)/ };
const MOST = { files: 30, definitions: 24, callers: 5, callees: 4, calleeLines: 25, aroundCall: 3, headings: 2 };
const DECLARED = /\b(?:function\*?|def|class|func|fn|const|let|type|interface)\s+(?:\([^)]*\)\s*)?(\w{3,})/g;

interface Excerpt extends Span {
  readonly path: string;
  readonly label: string;
  /** It is a definition's first lines, to be shown with the comment above them. */
  readonly isHeading?: boolean;
}

export interface Surroundings {
  /** The diffs, in which changed definitions are whole. */
  readonly diffs: readonly string[];
  /** Callers and callees. */
  readonly neighbours: string;
}

/** What a reader would look up next, so that the model need not spend turns on it. `room` is in characters. */
export async function surroundingsOf(
  context: ReviewContext,
  diffs: readonly FileDiff[],
  room: { readonly neighbours: number; readonly perDiff: (plain: number) => number; readonly near?: Span },
): Promise<Surroundings> {
  const { symbols } = await context.codebase();
  const shown: string[] = [];
  const changed: LocatedDefinition[] = [];
  for (const [index, diff] of diffs.entries()) {
    const definitions = index < MOST.files ? await changedDefinitions(symbols, diff) : [];
    const whole = definitions.filter(({ line, endLine }) => endLine - line < WHOLE_LINES);
    const lines = diff.rows.filter(({ mark }) => mark !== "-").map(({ text }) => text);
    const spans = whole.map((definition) => withComment(definition, lines));
    const [plain, wide] = [showDiff(diff), showDiff(diff, spans)];
    const most = room.perDiff(plain.length);
    shown.push(wide.length <= most ? wide : clipMiddle(plain, most));
    if (!isTestOrDocs(diff.file.path)) changed.push(...definitions);
  }
  const { near } = room;
  const nearest = near ? changed.filter((definition) => overlaps(definition, near)) : [];
  const subjects = (nearest.length > 0 ? nearest : changed).slice(0, MOST.definitions);
  const excerpts = [
    ...(await usesOfRemoved(symbols, diffs)),
    ...(await neighboursOf(symbols, subjects, near !== undefined)),
  ];
  const isShown = (excerpt: Excerpt) =>
    changed.some((it) => it.path === excerpt.path && overlaps(it, excerpt) && it.endLine - it.line < WHOLE_LINES);
  const neighbours = await showExcerpts(
    context,
    excerpts.filter((excerpt) => !isShown(excerpt)),
    room.neighbours,
  );
  return { diffs: shown, neighbours };
}

/** Above a definition stands the comment that says what it promises. */
function withComment({ line, endLine }: Span, lines: readonly string[]): Span {
  let first = line;
  while (line - first < COMMENT.lines && COMMENT.pattern.test(lines[first - 2] ?? "")) first--;
  return { line: first, endLine };
}

/** The outermost function, or else definition, around each changed line. */
async function changedDefinitions(symbols: Symbols, diff: FileDiff): Promise<LocatedDefinition[]> {
  const { path, after } = diff.file;
  const outline = after ? await symbols.outline(path) : [];
  const found = [...new Set(changedRows(diff).map(({ line }) => line))].flatMap((line) => {
    const around = outline.filter((definition) => definition.line <= line && line <= definition.endLine);
    // A local function's callers say little; those of the function that holds it do.
    return around.find(({ kind }) => kind === "function" || kind === "method") ?? around.at(-1) ?? [];
  });
  return [...new Set(found)].map((definition) => ({ ...definition, path }));
}

const aroundUse = (label: string, { path, line }: { path: string; line: number }): Excerpt => ({
  label,
  path,
  line: Math.max(1, line - MOST.aroundCall),
  endLine: line + MOST.aroundCall,
});

/** What still uses a name that the change takes away. */
async function usesOfRemoved(symbols: Symbols, diffs: readonly FileDiff[]): Promise<Excerpt[]> {
  const removed = diffs.flatMap((diff) =>
    changedRows(diff).filter(({ mark, text }) => mark === "-" && /^\S/.test(text)),
  );
  const names = new Set(removed.flatMap(({ text }) => [...text.matchAll(DECLARED)].flatMap(([, name]) => name ?? [])));
  const excerpts: Excerpt[] = [];
  for (const name of [...names].slice(0, MOST.definitions)) {
    if ((await symbols.definitionsOf(name, 1)).items.length > 0) continue;
    const { items } = await symbols.referencesTo(name, MOST.callers);
    excerpts.push(...items.map((use) => aroundUse(`names ${name}, which is gone`, use)));
  }
  return excerpts;
}

/** Calls are matched by name, so one in a file that is neither imported nor beside it is most likely a namesake. */
async function reachableCallees(symbols: Symbols, definition: LocatedDefinition): Promise<LocatedDefinition[]> {
  const imported = new Set(await symbols.importsOf(definition.path));
  const isBeside = (path: string) => posix.dirname(path) === posix.dirname(definition.path);
  const { items } = await symbols.calleesOf(definition, 4 * MOST.callees);
  return items.filter(({ path }) => imported.has(path) || isBeside(path)).slice(0, MOST.callees);
}

/** What a caller promises is often the expectation that a verifier has to quote. */
function headingOf({ path, within }: Reference): Excerpt[] {
  if (!within) return [];
  const endLine = Math.min(within.endLine, within.line + MOST.aroundCall);
  return [{ path, label: `the start of ${within.name}`, line: within.line, endLine, isHeading: true }];
}

/** Each definition's first caller and callee come before any one's second. */
async function neighboursOf(
  symbols: Symbols,
  definitions: readonly LocatedDefinition[],
  withHeadings: boolean,
): Promise<Excerpt[]> {
  const ranked: { excerpt: Excerpt; rank: number }[] = [];
  for (const definition of definitions) {
    const calls = (await likelyCallers(symbols, definition)).slice(0, MOST.callers);
    const headings = withHeadings ? calls.slice(0, MOST.headings).flatMap(headingOf) : [];
    const callers = calls.map((call) => {
      const label = `${call.within ? `${call.within.name} ` : ""}calls ${definition.name}`;
      return aroundUse(call.isSure ? label : `${label}, or a namesake`, call);
    });
    const callees = (await reachableCallees(symbols, definition)).map(({ path, name, line, endLine }) => ({
      label: `${name}, called by ${definition.name}`,
      path,
      line,
      endLine: Math.min(endLine, line + MOST.calleeLines),
    }));
    for (const list of [callers, callees, headings]) ranked.push(...list.map((excerpt, rank) => ({ excerpt, rank })));
  }
  return ranked.sort((first, second) => first.rank - second.rank).map(({ excerpt }) => excerpt);
}

async function showExcerpts(context: ReviewContext, excerpts: readonly Excerpt[], characters: number): Promise<string> {
  const { head } = await context.change();
  const taken: Excerpt[] = [];
  const blocks: string[] = [];
  let room = characters;
  for (const excerpt of excerpts) {
    const { path, label, isHeading } = excerpt;
    if (room < 200 || taken.some((other) => other.path === path && overlaps(other, excerpt))) continue;
    const lines = await linesOf(head, path);
    const { line, endLine } = isHeading ? withComment(excerpt, lines) : excerpt;
    const window = { first: line, lines: endLine - line + 1, characters: Math.min(room, 2000) };
    const block = `## ${path}: ${label}\n${numberLines(lines, window).text}`;
    room -= block.length;
    taken.push(excerpt);
    blocks.push(block);
  }
  return blocks.join("\n\n");
}
