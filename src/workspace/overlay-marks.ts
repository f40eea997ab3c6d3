import { createRequire } from "node:module";
import { onDisk } from "../domain/git-path.js";

const require = createRequire(import.meta.url);

/** Reads what an overlay has noted on its upper folders. */
export class OverlayMarks {
  private attributes: typeof import("@napi-rs/xattr") | undefined;

  /** Whether the folder hides the lower one of its name. Undefined if the host cannot tell. */
  isOpaque(folder: string): boolean | undefined {
    if (onDisk(folder) !== folder) return undefined;
    try {
      // An optional package: Node itself reads no extended attribute.
      this.attributes ??= require("@napi-rs/xattr");
      return this.attributes?.listAttributesSync(folder).includes("user.overlay.opaque");
    } catch {
      return undefined;
    }
  }
}
