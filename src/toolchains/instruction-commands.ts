import { posix } from "node:path";
import type { Tree } from "../ports/git.js";
import { type FolderCommand, folderCommands } from "./folder-commands.js";
import { readText } from "./tree-files.js";

const INSTRUCTION_FILES = ["agents.md", "claude.md"];
const FENCE = /^\s*(?:```+|~~~+)\s*([\w-]*)/;
const SHELL_LANGUAGE = /^(|sh|bash|zsh|shell|console|shell-session|text)$/i;
const PROHIBITION = /\b(never|don['’]t|do not|avoid|instead of|not)\b[^.;:]{0,40}$/i;
const PLACEHOLDER = /<[\w./ -]{1,60}>|path\/to\/|\.\.\.(?<!\/\.\.\.)|…/;

/** The commands quoted in each AGENTS.md, then in each CLAUDE.md. */
export async function instructionCommands(tree: Tree): Promise<FolderCommand[]> {
  const paths = (await tree.pathsIn(".")).filter((path) => /\.md$/i.test(path));
  const files = INSTRUCTION_FILES.flatMap((name) =>
    paths.filter((path) => posix.basename(path).toLowerCase() === name),
  );
  const commands = await Promise.all(
    files.map(async (path) => quotedCommands((await readText(tree, path)) ?? "", posix.dirname(path))),
  );
  return commands.flat();
}

/** Code spans and shell blocks, without those that are forbidden or only sketch a command. */
export function quotedCommands(markdown: string, folder: string): FolderCommand[] {
  const scripts: string[] = [];
  let block: { language: string; lines: string[] } | undefined;
  for (const line of markdown.split("\n")) {
    const fence = FENCE.exec(line);
    if (fence && block) {
      if (SHELL_LANGUAGE.test(block.language)) scripts.push(...blockScripts(block.lines));
      block = undefined;
    } else if (fence) {
      block = { language: fence[1] ?? "", lines: [] };
    } else if (block) {
      block.lines.push(line);
    } else {
      scripts.push(...codeSpans(line));
    }
  }
  return scripts.flatMap((script) => folderCommands(script, folder));
}

function codeSpans(line: string): string[] {
  const pieces = line.split("`");
  return pieces.filter(
    (piece, index) =>
      index % 2 === 1 &&
      index < pieces.length - 1 &&
      !PLACEHOLDER.test(piece) &&
      !PROHIBITION.test((pieces[index - 1] ?? "").slice(-60)),
  );
}

/** A block lists alternatives, so a `cd` holds for later lines only when it stands alone. */
function blockScripts(lines: readonly string[]): string[] {
  const joined = lines.join("\n").replaceAll("\\\n", " ").split("\n");
  const prompted = joined.filter((line) => line.trimStart().startsWith("$ "));
  const commands = prompted.length > 0 ? prompted.map((line) => line.trimStart().slice(2)) : joined;
  const moves: string[] = [];
  return commands.flatMap((line) => {
    if (!/^\s*cd [^&;]*$/.test(line)) return PLACEHOLDER.test(line) ? [] : [[...moves, line].join("\n")];
    if (moves.length < 20) moves.push(line);
    return [];
  });
}
