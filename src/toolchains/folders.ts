import { posix } from "node:path";
import { sha256 } from "../domain/digest.js";
import { isTreePath } from "../domain/git-path.js";

/** As modules name their folders: `.` for the root, and no leading `./` or trailing slash. */
export function normalFolder(folder: string): string {
  return posix.normalize(`${folder.replaceAll("\\", "/") || "."}/`).slice(0, -1) || ".";
}

/** Whether `path` is `folder` or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  return folder === "." || (path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/"));
}

/** `path`, which is relative to the repository's root, as seen from `folder`. */
export function relativeTo(folder: string, path: string): string {
  if (folder !== "." && path.length > folder.length && isWithin(folder, path) && isTreePath(path)) {
    return path.slice(folder.length + 1);
  }
  return posix.relative(`/${folder}`, `/${path}`) || ".";
}

/** `folder` and each folder above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return folder === "." || folder === "/" ? ["."] : [folder, ...foldersUpFrom(posix.dirname(folder))];
}

/** Safe as a folder name, and different for each toolchain and folder. */
export function environmentNameOf(toolchain: string, folder: string): string {
  return folder === "." ? toolchain : `${toolchain}-${sha256(folder).slice(0, 8)}`;
}
