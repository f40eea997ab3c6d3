import MarkdownIt, { type Token } from "markdown-it";
import { visibleMarkdown } from "./visible-markdown.js";

export type Command = "approve" | "cancel" | "retry";

const QUOTING_TAG = /<(\/?)(?:blockquote|code|pre|q|kbd|samp|tt|s|del|details)(?=[\s>])/gi;
const QUOTATION = /"[^"\n]{0,500}"|“[^“”\n]{0,500}”/g;
/** Stands for what was left out, so that the words around it do not become neighbours. */
const GAP = "\uFFFC";

/**
 * The first command in a comment. It must begin a line or a clause, in the writer's own words. After a bare mention
 * it must end the sentence too, since "@bot cancel buttons are red" asks for something else.
 */
export function commandIn(markdown: string, botName: string): Command | undefined {
  if (!/approve|cancel|retry/i.test(markdown)) return undefined;
  const mention = mentionOf(botName);
  const verb = "(approve|cancel|retry)";
  const slashed = `(?:${mention})?/pullwright ${verb}(?=[.,!]*(?: |$))`;
  const spoken = `${mention}(?:please )?${verb}(?:,? please)?(?=[.!]+(?: |$)|$)`;
  const match = new RegExp(`(?:^|[.,!] )(?:${slashed}|${spoken})`, "im").exec(ownWords(markdown));
  return (match?.[1] ?? match?.[2])?.toLowerCase() as Command | undefined;
}

export interface ReviewCommand {
  readonly verb: "review" | "dismiss" | "fix" | "override";
  /** What follows it in the comment: a finding's id, or a reason. */
  readonly rest: string;
}

/** The first command to the reviewer in a comment. It must begin a line or a clause, in the writer's own words. */
export function reviewCommandIn(markdown: string, botName: string): ReviewCommand | undefined {
  if (!/\/pullwright/i.test(markdown)) return undefined;
  const slashed = `(?:${mentionOf(botName)})?/pullwright (review|dismiss|fix|override)(?=[.,:!]*(?: |$))`;
  const verb = new RegExp(`(?:^|[.,!] )${slashed}`, "im").exec(ownWords(markdown))?.[1]?.toLowerCase();
  if (!verb) return undefined;
  // The reason may hold code, and the id may be pasted with its backticks.
  const after = new RegExp(`/pullwright\\s+${verb}[.,:!\\s]*(.*)`, "is").exec(visibleMarkdown(markdown))?.[1] ?? "";
  return { verb: verb as ReviewCommand["verb"], rest: after.replace(/^`(\w+)`/, "$1").trim() };
}

function mentionOf(botName: string): string {
  const name = botName.replace(/\[bot\]$/, "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return `@${name}(?:\\[bot\\])?[,:]? `;
}

/** Without quotations, code and anything hidden or struck out, and with single spaces. */
function ownWords(markdown: string): string {
  // Counted apart, so that a stray closing tag cannot end a Markdown quotation.
  let quotes = 0;
  let tags = 0;
  const read = (token: Token): string => {
    if (token.type === "inline") return `${(token.children ?? []).map(read).join("")}\n`;
    if (token.type === "softbreak" || token.type === "hardbreak") return "\n";
    if (token.type === "text") return quotes + tags === 0 ? token.content : GAP;
    if (token.tag === "blockquote" || token.tag === "s") quotes += token.nesting;
    if (token.type.startsWith("html_")) {
      for (const [, closes] of token.content.matchAll(QUOTING_TAG)) tags = Math.max(0, tags + (closes ? -1 : 1));
    }
    return token.type === "code_inline" || token.type === "image" ? GAP : "";
  };
  return new MarkdownIt({ html: true })
    .parse(markdown.replace(/^\uFEFF/, ""), {})
    .map(read)
    .join("")
    .replace(QUOTATION, GAP)
    .replace(/[^\S\n]+/g, " ")
    .replace(/^ | $/gm, "");
}
