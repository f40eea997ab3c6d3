import { shellQuote } from "../../domain/text.js";
import type { Mount } from "../../ports/sandbox.js";
import { asset, EGRESS_FOLDER, HARNESS_FOLDER } from "../assets.js";
import { nodeMounts } from "../own-node.js";
import { readOnly } from "../system-mounts.js";
import type { OpenEgress } from "./egress.js";

const NODE = `${HARNESS_FOLDER}/node/bin/node`;
const FORWARDER = `${HARNESS_FOLDER}/forward.mjs`;

export interface Forwarding {
  readonly mounts: readonly Mount[];
  readonly setUp?: string;
  readonly variables?: Readonly<Record<string, string>>;
}

/** What a sandbox with a loopback of its own needs to reach the proxy. The harness lends its own Node to forward. */
export function forwardingTo(egress: OpenEgress | undefined): Forwarding {
  if (!egress) return { mounts: [] };
  const words = [FORWARDER, EGRESS_FOLDER, ...egress.forwardedPorts.map(String)].map(shellQuote).join(" ");
  // A Node that needs libraries which the sandbox lacks gives way to the sandbox's own.
  const start = (node: string) => `[ -n "$(${node} --v8-pool-size=1 ${words} &)" ]`;
  return {
    mounts: [readOnly(egress.folder, EGRESS_FOLDER), ...nodeMounts(NODE), readOnly(asset("forward.mjs"), FORWARDER)],
    setUp: [NODE, shellQuote(process.execPath), "node"].map(start).join(" || "),
    variables: egress.variables,
  };
}
