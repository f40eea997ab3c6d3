import { createRequire } from "node:module";
import { onDisk } from "../domain/git-path.js";

const require = createRequire(import.meta.url);

/** Whether an overlay has marked one of its upper folders as hiding the lower one. Undefined if the host cannot tell. */
export function isOpaque(folder: string): boolean | undefined {
  if (onDisk(folder) !== folder) return undefined;
  try {
    // An optional package: Node itself reads no extended attribute.
    const { listAttributesSync }: typeof import("@napi-rs/xattr") = require("@napi-rs/xattr");
    return listAttributesSync(folder).includes("user.overlay.opaque");
  } catch {
    return undefined;
  }
}
