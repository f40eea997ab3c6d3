import { posix } from "node:path";
import { type AnswerForm, indentOf } from "../../domain/answer-form.js";

const CLOSER = /^(?:[)}\]]|end\b|\{$)/;
const OPENER = /[{:([]$/;

export type BlockForm = AnswerForm & { kind: "block" };

export const languageOf = (path: string): string => posix.extname(path).slice(1);

export const mentions = (text: string, name: string): boolean => text.split(/[^\p{L}\p{N}_$]+/u).includes(name);

/** The block that `start` opens at the head of `text`, found by indentation alone, so in any language. */
export function blockAt(text: string, start: string): string {
  const lines = text.split("\n");
  const depth = indentOf(start).length;
  let end = start.split("\n").length;
  for (let index = end; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const words = line.trim();
    if (words === "") continue;
    const own = indentOf(line).length;
    if (own < depth || (own === depth && !CLOSER.test(words))) break;
    end = index + 1;
    if (own === depth && !OPENER.test(words)) break;
  }
  return lines.slice(0, end).join("\n");
}

/** The form of a block like `model`, which begins with `start`. */
export function formLike(model: string, start: string, path: string, mostLines: number): BlockForm {
  const lines = model.split("\n");
  const last = lines.at(-1) ?? "";
  const closed =
    lines.length > 1 && indentOf(last) === indentOf(start) && /^(?:[)}\]][)}\];,]*|end)$/.test(last.trim());
  return { kind: "block", language: languageOf(path), start, closed, mostLines };
}

/** The code in a reply, without its fence and the words around it. */
export function codeIn(answer: string): string {
  const lines = answer.split("\n");
  const isFence = (line: string): boolean => line.startsWith("```");
  const inside = lines.slice(lines.findIndex(isFence) + 1);
  const end = inside.findIndex(isFence);
  return (end < 0 ? inside : inside.slice(0, end)).join("\n").trimEnd();
}

/** The block that `start` opens in a reply. A model that was not held to the form may have put it anywhere, at any depth. */
export function blockIn(answer: string, start: string): string | undefined {
  const lines = codeIn(answer).split("\n");
  const opening = (start.split("\n")[0] ?? "").trim();
  const first = lines.findIndex((line) => line.trimStart().startsWith(opening));
  if (first < 0) return undefined;
  const [had, wanted] = [indentOf(lines[first] ?? ""), indentOf(start)];
  const moved = lines
    .slice(first)
    .map((line) => (line !== "" && line.startsWith(had) ? wanted + line.slice(had.length) : line));
  return blockAt(moved.join("\n"), start).trimEnd();
}
