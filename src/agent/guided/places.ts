import type { Codebase } from "../../codebase/codebase.js";
import { splitLines } from "../../codebase/line-window.js";
import type { Definition } from "../../codebase/symbols/symbols.js";
import { openTextFile } from "../../codebase/text-file.js";
import type { WorkingSet } from "../../domain/working-set.js";
import type { Tree } from "../../ports/git.js";
import type { Project } from "../../toolchains/project.js";
import { mentions } from "./blocks.js";

const MOST = { files: 3, places: 4, lines: 120, characters: 6000 };
/** A file that ranks this far below the best is not offered. */
const LEAST_SHARE = 0.25;
const REWRITABLE: readonly Definition["kind"][] = ["function", "method", "constant"];

export interface Sources {
  readonly tree: Tree;
  readonly project: Project;
  readonly codebase: Codebase;
}

/** One definition, as the base has it. */
export interface Place extends Definition {
  readonly path: string;
  readonly text: string;
}

export async function textOf(tree: Tree, path: string): Promise<string> {
  const bytes = await tree.read(path);
  return (bytes && openTextFile(bytes)?.text) ?? "";
}

/** The definitions of a file that are short enough for a small model to rewrite whole. */
export async function placesIn({ tree, codebase }: Sources, path: string): Promise<Place[]> {
  const lines = splitLines(await textOf(tree, path));
  return (await codebase.symbols.outline(path))
    .filter(({ kind, line, endLine }) => REWRITABLE.includes(kind) && endLine - line < MOST.lines)
    .map((found) => ({ ...found, path, text: lines.slice(found.line - 1, found.endLine).join("\n") }))
    .filter(({ text }) => text.length <= MOST.characters);
}

/** Where the fault may be, likeliest first. What the ticket names by name goes before what the index finds close. */
export async function likelyPlaces(sources: Sources, workingSet: WorkingSet, ticket: string): Promise<Place[]> {
  const ranked = workingSet.files.filter(({ path }) => sources.project.roleOf(path) === "source");
  const files = ranked.filter(({ score }) => score >= LEAST_SHARE * (ranked[0]?.score ?? 0)).slice(0, MOST.files);
  const all = (await Promise.all(files.map(({ path }) => placesIn(sources, path)))).flat();
  const named = all.filter(({ name }) => mentions(ticket, name));
  const close = all.filter(({ path, name }) =>
    workingSet.outlines.some((outline) => outline.path === path && outline.definitions.some((it) => it.name === name)),
  );
  return ([named, close, all].find(({ length }) => length > 0) ?? []).slice(0, MOST.places);
}
