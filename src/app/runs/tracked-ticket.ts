import { imageTypeOf, type StoredImage } from "../../domain/image.js";
import { RemoteError } from "../../domain/remote-error.js";
import { clipMiddle, decodeText, oneLine, plural } from "../../domain/text.js";
import type { Ticket } from "../../domain/ticket.js";
import { visibleMarkdown } from "../../domain/visible-markdown.js";
import { parseTicket } from "../../fix/tickets/written.js";
import type { Comment } from "../../ports/discussion.js";
import type { Store } from "../../ports/store.js";
import type { Attachment, TrackedTicket, Tracker } from "../../ports/tracker.js";

const COMMENTS = { most: 20, eachCharacters: 4000, allCharacters: 16_000 };
const TEXT_FILES = { most: 3, bytes: 1024 * 1024, characters: 8000 };
/** They are sent again with every request to the model. */
const IMAGES = { most: 4, bytes: 2 * 1024 * 1024 };
const MOST_LINKS = 20;
const MOST_DOWNLOADS = 12;

const IMAGE = /^image\/|\.(?:png|jpe?g|gif|webp)$/i;
const TEXT = /^text\/|[/+](?:json|xml|(?:x-)?yaml)\b|\.(?:txt|log|md|csv|tsv|json|xml|ya?ml|diff|patch|sql|trace)$/i;

type Keeper = { readonly store: Pick<Store, "blobs"> };

/** A tracker's ticket as work to do. What surrounds it is taken as it stood when the ticket was given to the agent. */
export async function ticketFrom(services: Keeper, tracker: Tracker, tracked: TrackedTicket): Promise<Ticket> {
  const { id, title, body, acceptanceCriteria } = tracked;
  // As fields, so that front matter in the body is mere text and sets nothing.
  const fields = Buffer.from(JSON.stringify({ title, body, acceptanceCriteria }));
  const ticket = parseTicket(fields, { name: `Ticket ${id}`, source: "issue", reference: id });
  const comments = await earlierComments(tracker, tracked);
  const { sections, images } = await readAttachments(services, tracked);
  const background = [...commentsSection(comments), ...linksSection(tracked), ...sections].join("\n\n");
  return {
    ...ticket,
    acceptanceCriteria: [...new Set(ticket.acceptanceCriteria)],
    ...(background && { background: background.toWellFormed() }),
    ...(images.length > 0 && { images }),
    ...(tracked.confidential && { confidential: true }),
  };
}

const visibleLine = (text: string): string => oneLine(visibleMarkdown(text), 200).toWellFormed();

/** Whoever gave the ticket vouched for the comments that they saw. Anything else needs an author who may steer. */
async function earlierComments(tracker: Tracker, { id, trigger }: TrackedTicket): Promise<Comment[]> {
  const [self, all] = await Promise.all([tracker.self(), tracker.discussion(id).list()]);
  const written = all.filter(
    ({ author, createdAt }) => author.id !== self.id && createdAt <= (trigger?.at ?? Infinity),
  );
  const steers = new Map<string, boolean | undefined>();
  const kept: Comment[] = [];
  for (const comment of written.toReversed()) {
    const { author, createdAt, editedAt = createdAt } = comment;
    const wasSeen = trigger !== undefined && editedAt < trigger.at;
    if (!wasSeen && !steers.has(author.id)) steers.set(author.id, await unlessRefused(tracker.maySteer(id, author)));
    if (wasSeen || steers.get(author.id)) kept.unshift(comment);
    if (kept.length === COMMENTS.most) break;
  }
  return kept;
}

function commentsSection(comments: readonly Comment[]): string[] {
  const shown: string[] = [];
  let room = COMMENTS.allCharacters;
  for (const { author, body } of comments.toReversed()) {
    const text = clipMiddle(visibleMarkdown(body).trim(), COMMENTS.eachCharacters);
    room -= text.length;
    if (room < 0) break;
    // Quoted, so that one comment cannot pass for another person's.
    if (text) shown.unshift(`${visibleLine(author.name)} wrote:\n${text.replace(/^/gm, "> ")}`);
  }
  return shown.length > 0 ? ["## Earlier comments", ...shown] : [];
}

function linksSection({ links }: TrackedTicket): string[] {
  const lines = links
    .slice(0, MOST_LINKS)
    .map((link) => `- ${visibleLine(`${link.relation} ${link.id}: ${link.title}`)}`);
  if (links.length > MOST_LINKS) lines.push(`- and ${plural(links.length - MOST_LINKS, "other")}`);
  return lines.length > 0 ? [`## Linked tickets\n\n${lines.join("\n")}`] : [];
}

async function readAttachments({ store }: Keeper, { attachments, trigger }: TrackedTicket) {
  const texts: string[] = [];
  const images: StoredImage[] = [];
  const unread: string[] = [];
  let downloads = 0;
  for (const attachment of attachments.filter(({ createdAt = 0 }) => createdAt <= (trigger?.at ?? Infinity))) {
    const name = visibleLine(attachment.name);
    const isImage = looksLike(IMAGE, attachment);
    const isWanted = isImage
      ? images.length < IMAGES.most
      : looksLike(TEXT, attachment) && texts.length < TEXT_FILES.most;
    const maxBytes = isImage ? IMAGES.bytes : TEXT_FILES.bytes;
    const bytes = isWanted && downloads++ < MOST_DOWNLOADS ? await unlessRefused(attachment.read(maxBytes)) : undefined;
    const mediaType = bytes && isImage ? imageTypeOf(bytes) : undefined;
    const text = bytes && !isImage ? textOf(bytes) : undefined;
    if (bytes && mediaType) images.push({ name, mediaType, blob: await store.blobs.put(bytes) });
    else if (text) texts.push(`## Attachment ${name}\n\n${text}`);
    else unread.push(name);
  }
  const rest = unread.length > 0 ? [`## Attachments that were not read\n\n${oneLine(unread.join(", "), 1000)}`] : [];
  return { sections: [...texts, ...rest], images };
}

const looksLike = (kind: RegExp, { mediaType, name }: Attachment): boolean => kind.test(mediaType) || kind.test(name);

/** What is gone or forbidden is left out. An outage stops the work, so that the ticket is read again in full. */
async function unlessRefused<Value>(answer: Promise<Value>): Promise<Value | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof RemoteError && !error.isPassing) return undefined;
    throw error;
  }
}

function textOf(bytes: Uint8Array): string | undefined {
  const text = decodeText(bytes);
  return text.includes("\0") ? undefined : clipMiddle(visibleMarkdown(text).trim(), TEXT_FILES.characters);
}
