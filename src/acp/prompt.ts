import { realpathSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { AvailableCommand, ContentBlock } from "@agentclientprotocol/sdk";
import { codeBlock } from "../domain/code-block.js";
import { PullwrightError } from "../domain/errors.js";
import { clipMiddle, oneLine } from "../domain/text.js";
import { type Ticket, URL_OR_KEY } from "../domain/ticket.js";
import { MAX_TICKET_BYTES, parseTicket } from "../fix/tickets/written.js";

const MOST_ATTACHMENTS = 50;
/** In all. The agent reads the files themselves in its sandbox. */
const ATTACHED_CHARACTERS = 40_000;

export const COMMANDS: AvailableCommand[] = [
  { name: "apply", description: "Take the change into the working tree" },
  { name: "resume", description: "Go on with a run that is blocked or waits for approval" },
  { name: "new", description: "Start another task instead of revising this one", input: { hint: "the task" } },
];

export interface Prompt {
  readonly command?: string;
  /** With each attachment named in its place. A file of the repository is named from its root. */
  readonly text: string;
  /** The text that came with the attachments. */
  readonly context: string;
}

/** No link is opened: a file of the repository is named to the agent, and anything else only mentioned. */
export function readPrompt(blocks: readonly ContentBlock[], repo: string): Prompt {
  const attached = blocks.flatMap((block) => {
    if (block.type === "resource_link") return { uri: block.uri, text: "" };
    if (block.type === "resource") return { text: "", ...block.resource };
    if (block.type === "text") return [];
    throw new PullwrightError("usage", `A prompt cannot hold ${block.type}.`, "Describe it in words.");
  });
  if (attached.length > MOST_ATTACHMENTS) {
    throw new PullwrightError("usage", `A prompt can have ${MOST_ATTACHMENTS} attachments.`, "Attach fewer.");
  }
  const written = blocks.map((block, index) => textOf(block, blocks[index - 1], repo)).join("");
  if (written.length > MAX_TICKET_BYTES) {
    throw new PullwrightError("usage", `The prompt is larger than ${MAX_TICKET_BYTES / 1024} KB.`, "Shorten it.");
  }
  const hasWords = blocks.some((block) => block.type === "text" && block.text.trim() !== "");
  const [firstWord] = blocks[0]?.type === "text" ? blocks[0].text.trimStart().split(/\s/, 1) : [];
  const command = COMMANDS.find(({ name }) => firstWord === `/${name}`)?.name;
  const withText = attached.filter(({ text }) => text.trim() !== "");
  const share = Math.floor(ATTACHED_CHARACTERS / withText.length);
  return {
    command,
    text: hasWords
      ? written
          .trim()
          .slice(command ? command.length + 1 : 0)
          .trim()
      : "",
    context: withText
      .map(({ uri, text }) => `${nameOf(repo, uri)}, as the editor shows it:\n${codeBlock(clipMiddle(text, share))}`)
      .join("\n\n")
      .toWellFormed(),
  };
}

/** Editors send a mention as a block of its own, in the middle of the sentence. */
function textOf(block: ContentBlock, before: ContentBlock | undefined, repo: string): string {
  const own = block.type === "text" ? block.text : nameOf(repo, uriOf(block));
  if (!before) return own;
  if (before.type === "text") return /\s$/.test(before.text) ? own : `${block.type === "text" ? "\n" : " "}${own}`;
  return block.type === "text" && /^[\s,.:;)?]/.test(own) ? own : ` ${own}`;
}

const uriOf = (block: ContentBlock): string =>
  block.type === "resource" ? block.resource.uri : block.type === "resource_link" ? block.uri : "";

const nameOf = (repo: string, uri: string): string => fileIn(repo, uri) ?? oneLine(uri, 300);

function fileIn(repo: string, uri: string): string | undefined {
  try {
    const url = new URL(uri);
    const given = fileURLToPath(url);
    const inside = (path: string) => (isAbsolute(path) || /^(?:\.\.(?:\/|$)|$)/.test(path) ? undefined : path);
    // The editor may have opened the repository through a link.
    const path = inside(relative(repo, given)) ?? inside(relative(repo, realpathSync(given)));
    const line = /^#L(\d{1,7})/.exec(url.hash)?.[1];
    return path && oneLine(line ? `${path}:${line}` : path, 1000);
  } catch {
    return undefined;
  }
}

/** A text that is an issue's URL or a tracker's key is given back, for a connection to read. */
export function ticketOf({ text, context }: Prompt): Ticket | string {
  if (URL_OR_KEY.test(text)) return text;
  const ticket = parseTicket(Buffer.from(text), { name: "The task", source: "user_request" });
  return context ? { ...ticket, background: context } : ticket;
}
