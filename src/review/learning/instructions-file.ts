import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { rootInstructions } from "../../codebase/instructions.js";
import type { FileChange } from "../../domain/change.js";
import { decodeText, utf16Encoding } from "../../domain/text.js";
import type { Tree } from "../../ports/git.js";

const HEADING = "## Learned from reviews";

export interface InstructionsFile {
  readonly path: string;
  readonly text: string;
  /** Undefined if it has every one of the rules already. */
  withRules(rules: readonly string[]): FileChange | undefined;
}

/** The file that both bots read. A new AGENTS.md would hide a CLAUDE.md, so the one that exists is taken. */
export async function instructionsFileIn(tree: Tree): Promise<InstructionsFile> {
  const entries = await tree.entries();
  const [read] = await rootInstructions(tree);
  let path = read?.path ?? [...entries.keys()].find((each) => /^agents\.md$/i.test(each)) ?? "AGENTS.md";
  // A file that could be read has no loop of links.
  while (read && entries.get(path)?.mode === "120000") {
    path = posix.join(posix.dirname(path), String(await tree.read(path)));
  }
  const bytes = (read && (await tree.read(path))) ?? Buffer.alloc(0);
  const text = isUtf8(bytes) && !utf16Encoding(bytes) ? bytes.toString() : decodeText(bytes);
  return {
    path,
    text,
    withRules(rules) {
      const lines = rules.filter((rule) => !text.includes(rule)).map((rule) => `- ${rule}`);
      return lines.length > 0 ? { path, mode: "100644", content: Buffer.from(inserted(text, lines)) } : undefined;
    },
  };
}

/** At the end of the section, which is made if need be. The rest stays as it is, line ends included. */
function inserted(text: string, lines: readonly string[]): string {
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  const start = text.indexOf(HEADING);
  const added = lines.join(end) + end;
  if (start < 0) return `${text.trim() && text.trimEnd() + end + end}${HEADING}${end}${end}${added}`;
  const next = text.indexOf("\n#", start);
  if (next < 0) return text.trimEnd() + end + added;
  return text.slice(0, next).trimEnd() + end + added + end + text.slice(next + 1);
}
