import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import type { Mount } from "../ports/sandbox.js";
import { readOnly, SYSTEM_FOLDERS } from "./system-mounts.js";

interface RunningNode {
  readonly path: string;
  readonly libraries: readonly string[];
}

const reportShape = z.object({ sharedObjects: z.array(z.string()) });
let own: RunningNode | undefined;

function ownNode(): RunningNode {
  // Otherwise the report looks up the name of every open socket's peer.
  Object.assign(process.report, { excludeNetwork: true });
  own ??= { path: process.execPath, libraries: reportShape.parse(process.report.getReport()).sharedObjects };
  return own;
}

/** Shows the harness's Node at `target`. Some builds, such as conda's, also load libraries from the `lib` beside their `bin`. */
export function nodeMounts(target: string, { path, libraries }: RunningNode = ownNode()): Mount[] {
  const folder = resolve(path, "../../lib");
  const isShown = SYSTEM_FOLDERS.some((system) => `${folder}/`.startsWith(`${system}/`));
  const needed = isShown ? [] : libraries.map((each) => resolve(each)).filter((each) => dirname(each) === folder);
  return [readOnly(path, target), ...needed.map((each) => readOnly(each, join(target, "../../lib", basename(each))))];
}
