import { isUtf8 } from "node:buffer";

// A file name is bytes. Those that are not UTF-8 become private-use characters, so that a path is always well-formed text.
const ESCAPE_BASE = 0xef00;
const ESCAPED_BYTE = /[\uef80-\uefff]/;

/** The text for a path's bytes. {@link pathToBytes} gives the same bytes back. */
export function pathFromBytes(bytes: Buffer): string {
  const text = bytes.toString();
  if (!ESCAPED_BYTE.test(text) && (!text.includes("\ufffd") || isUtf8(bytes))) return text;
  const names = bytes.toString("latin1").split("/");
  if (names.length > 1) return names.map((name) => pathFromBytes(Buffer.from(name, "latin1"))).join("/");
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : ESCAPE_BASE + byte)).join("");
}

export function pathToBytes(path: string): Buffer {
  if (!ESCAPED_BYTE.test(path)) return Buffer.from(path);
  return Buffer.concat(
    Array.from(path, (character) =>
      ESCAPED_BYTE.test(character) ? Buffer.of(character.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(character),
    ),
  );
}

/** `path` as `node:fs` takes it. */
export const onDisk = (path: string): string | Buffer => (ESCAPED_BYTE.test(path) ? pathToBytes(path) : path);

/** Whether some file system takes `name` for `.git`: by case, by Windows' short names, or by characters that HFS+ skips. */
export function isGitFolderName(name: string): boolean {
  if (/^[a-fh-z]/i.test(name)) return false;
  const visible = name.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  return /^(?:\.git|git~1)[. ]*(?:$|[:\\])/i.test(visible);
}

/** Nearly every path, told without a look at each name. */
const PLAINLY_SAFE = /^[\w+-][\w.,+-]*(?:\/[\w+-][\w.,+-]*){0,64}$/;

/** Whether `path` is relative, normalised, and outside every `.git`. */
export function isTreePath(path: string): boolean {
  if (PLAINLY_SAFE.test(path)) return true;
  const isName = (name: string) => name !== "" && name !== "." && name !== ".." && !isGitFolderName(name);
  return !path.includes("\0") && path.split("/").every(isName);
}

/** The folder that holds `path`; the root is the empty path. */
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

export const childOf = (folder: string, name: string): string => (folder && name ? `${folder}/${name}` : folder + name);
