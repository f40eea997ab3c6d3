import { createRequire } from "node:module";
import { onDisk } from "../domain/git-path.js";
import type { Standing } from "./volume.js";

const require = createRequire(import.meta.url);

/** Reads what an overlay has noted on its upper folders. */
export class OverlayMarks {
  private attributes: typeof import("@napi-rs/xattr") | undefined;

  /** Undefined if the host cannot tell. */
  standingOf(folder: string): Standing | undefined {
    if (onDisk(folder) !== folder) return undefined;
    try {
      // An optional package: Node itself reads no extended attribute.
      this.attributes ??= require("@napi-rs/xattr");
      const marks = this.attributes?.listAttributesSync(folder);
      if (marks?.includes("user.overlay.opaque")) return "hiding";
      return marks && (marks.includes("user.overlay.origin") ? "copied" : "open");
    } catch {
      return undefined;
    }
  }
}
