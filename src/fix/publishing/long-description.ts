import type { PullRequestText } from "../../ports/forge.js";
import type { ForgeLink } from "../forge-link.js";

const MARKER = "description";
const NOTICE = "**Shortened to fit.** The whole description is in a comment below.";

/** As many whole lines of `digest` as the forge holds, after the ticket's link and a pointer to the rest. */
export function shortened(
  { repository, ticketLine }: ForgeLink,
  text: PullRequestText,
  digest: string,
): PullRequestText {
  let body = `${[ticketLine, NOTICE].filter(Boolean).join("\n\n")}\n`;
  for (const line of digest.split("\n")) {
    if (!repository.holdsWhole?.({ ...text, body: `${body}\n${line}` })) break;
    body += `\n${line}`;
  }
  return { ...text, body: body.trimEnd().replace(/\n\n## \w+$/, "") };
}

/** Keeps the whole text in one comment. Once there is one, it follows the description even if that fits again. */
export async function keepWholeText(
  { repository, self }: ForgeLink,
  number: number,
  body: string,
  wasShortened: boolean,
): Promise<void> {
  const discussion = repository.discussion(number);
  const own = (await discussion.list()).find(({ marker, author }) => marker === MARKER && author.id === self.id);
  if (own) await discussion.edit(own.id, body, MARKER);
  else if (wasShortened) await discussion.create(body, MARKER);
}
