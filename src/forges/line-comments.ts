import { codeBlock } from "../domain/code-block.js";
import type { Account } from "../ports/discussion.js";
import type { LineComment, LineSuggestion, Reaction } from "../ports/forge-reviewing.js";

const THUMBS: Readonly<Record<string, boolean>> = { "+1": true, thumbsup: true, "-1": false, thumbsdown: false };

export const lastLineOf = ({ line, original }: LineSuggestion): number => line + original.length - 1;

/** `language` is the word by which the forge knows a suggestion. Without it, the change is only shown. */
export function withSuggestion({ body, suggestion }: LineComment, language?: string): string {
  if (!suggestion) return body;
  const { original, replacement } = suggestion;
  if (language) return `${body}\n\n${codeBlock(replacement, language)}`;
  const added = replacement ? replacement.split("\n") : [];
  const diff = [...original.map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
  return `${body}\n\n${codeBlock(diff.join("\n"), "diff")}`;
}

/** Only thumbs say anything for certain. Their skin tone does not matter. */
export function reactionOf(by: Account, emoji: string): Reaction[] {
  const approves = THUMBS[emoji.replace(/_tone\d$/, "")];
  return typeof approves === "boolean" ? [{ by, approves }] : [];
}
