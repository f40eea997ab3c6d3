import { isUtf8 } from "node:buffer";

/** Reads a file that a person saved: UTF-8 or UTF-16, with or without a BOM, else Windows-1252. Lines end in LF. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = utf16Encoding(bytes) ?? (isUtf8(bytes) ? "utf-8" : undefined);
  const text = encoding ? new TextDecoder(encoding).decode(bytes) : decodeWindows1252(bytes);
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

function decodeWindows1252(bytes: Uint8Array): string {
  // Without `stream`, some Node releases take a Latin-1 shortcut that loses curly quotes and the euro sign.
  return new TextDecoder("windows-1252").decode(bytes, { stream: true });
}

/** Recognises UTF-16 by its BOM, or by the zero bytes that mostly Latin text has in every other place. */
export function utf16Encoding(bytes: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const pairs = Math.min(bytes.length >> 1, 256);
  let evenZeros = 0;
  let oddZeros = 0;
  for (let pair = 0; pair < pairs; pair++) {
    if (bytes[2 * pair] === 0) evenZeros++;
    if (bytes[2 * pair + 1] === 0) oddZeros++;
  }
  if (oddZeros > pairs / 2 && evenZeros === 0) return "utf-16le";
  if (evenZeros > pairs / 2 && oddZeros === 0) return "utf-16be";
  return undefined;
}

const splitsPair = (text: string, index: number): boolean => (text.codePointAt(index - 1) ?? 0) > 0xffff;

/** At most `length` code units from the start, never half a character. */
export function head(text: string, length: number): string {
  return text.slice(0, splitsPair(text, length) ? length - 1 : length);
}

/** At most `length` code units from the end, never half a character. */
export function tail(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(splitsPair(text, start) ? start + 1 : start);
}

/** Keeps both ends of a long text and counts the gap. */
export function clipMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = head(text, Math.floor(length / 2));
  const end = tail(text, Math.floor(length / 2));
  return `${start}\n[... ${text.length - start.length - end.length} characters left out ...]\n${end}`;
}

/** One line of at most `length` code units. */
export function oneLine(text: string, length: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length <= length ? line : `${head(line, length - 1).trimEnd()}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function fileSize(bytes: number): string {
  return bytes < 1e8 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** Makes `word` one literal word of a POSIX shell command. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
