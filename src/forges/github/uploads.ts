import { RemoteError } from "../../domain/remote-error.js";
import { createHttpClient } from "../../http/client.js";
import type { Attachment } from "../../ports/tracker.js";
import { fileNameIn, mediaTypeOf } from "../forge-issues.js";

const ADDRESS = /<(?:img\b[^<>]*?\ssrc|a\b[^<>]*?\shref)="([^"<>]+)"/g;
const UPLOAD_PATH =
  /^\/(?:user-attachments\/(?:assets|files)|(?:storage\/)?user\/\d+\/files|[^/]+\/[^/]+\/(?:assets|files)\/\d+)\//;
const IMAGE_HOSTS = /^https:\/\/(?:private-)?user-images\.githubusercontent\.com$/;

/**
 * GitHub has no API for an issue's files. They are the uploads that its rendered body shows or links,
 * where a private repository's images have addresses that are signed for some minutes.
 */
export function uploadsIn(html: string, webUrl: string): { url: URL; isImage: boolean }[] {
  const web = new URL(webUrl);
  const uploads = new Map<string, { url: URL; isImage: boolean }>();
  for (const [tag, written = ""] of html.matchAll(ADDRESS)) {
    const address = written.replaceAll("&amp;", "&");
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !isUpload(url, web)) continue;
    const key = url.origin + url.pathname;
    uploads.set(key, { url, isImage: tag.startsWith("<img") || uploads.get(key)?.isImage === true });
  }
  return [...uploads.values()];
}

function isUpload({ origin, pathname }: URL, web: URL): boolean {
  if (web.hostname === "github.com" && IMAGE_HOSTS.test(origin)) return true;
  // Enterprise Server can keep uploads on a subdomain.
  return [web.origin, `${web.protocol}//media.${web.host}`].includes(origin) && UPLOAD_PATH.test(pathname);
}

interface Source {
  readonly webUrl: string;
  readonly variables: Readonly<Record<string, string | undefined>>;
  /** Goes to `webUrl`'s origin alone. */
  readonly token?: () => Promise<string>;
}

export function attachmentsOf(html: string, source: Source): Attachment[] {
  return uploadsIn(html, source.webUrl).map(({ url, isImage }) => {
    const name = fileNameIn(url.pathname);
    const mediaType = mediaTypeOf(name);
    return {
      name,
      // A pasted image's address has no extension.
      mediaType: isImage && !mediaType.startsWith("image/") ? "image/*" : mediaType,
      read: (maxBytes) => download(url, maxBytes, source),
    };
  });
}

async function download(url: URL, maxBytes: number, { webUrl, variables, token }: Source) {
  const bearer = url.origin === new URL(webUrl).origin ? await token?.() : undefined;
  const send = createHttpClient({
    name: "GitHub",
    baseUrl: url.origin,
    variables,
    headers: async (renew) => (bearer && !renew ? { authorization: `Bearer ${bearer}` } : undefined),
    accessCure: "Paste the file's text into the issue.",
  });
  try {
    const { body, headers } = await send({ path: url.href, headBytes: maxBytes + 1 });
    const isSignInPage = headers.get("content-type")?.startsWith("text/html");
    return isSignInPage || body.length > maxBytes ? undefined : body;
  } catch (error) {
    // Files lie on hosts of their own, which a firewall may block for good. That must not hold up the ticket.
    if (error instanceof RemoteError) return undefined;
    throw error;
  }
}
