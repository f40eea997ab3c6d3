import type { Ticket } from "../../domain/ticket.js";
import type { PathPolicy } from "../paths.js";
import { forbiddenSubject } from "./forbidden.js";
import type { Objection } from "./objection.js";
import { oversize } from "./size.js";
import { vagueness } from "./vagueness.js";

export interface AdmissionFacts {
  /** The base commit's files. */
  readonly files: ReadonlyMap<string, unknown>;
  /** The ticket's words that its code defines, in lower case. */
  readonly definitions?: ReadonlySet<string>;
  readonly paths: PathPolicy;
  readonly mostFiles: number;
  /** Lets a vague or large ticket through, but never one about a forbidden path. */
  readonly lenient: boolean;
}

/** The rules that need no model. They stop only plain cases, since the agent can still hand a ticket back. */
export function objectionTo(
  ticket: Ticket,
  { files, definitions, paths, mostFiles, lenient }: AdmissionFacts,
): Objection | undefined {
  const isFile = (path: string): boolean => files.has(path);
  const forbidden = forbiddenSubject(ticket, paths, isFile);
  if (forbidden || lenient) return forbidden;
  let names: Set<string> | undefined;
  return oversize(ticket, mostFiles, isFile) ?? vagueness(ticket, () => (names ??= namesIn(files.keys(), definitions)));
}

function namesIn(paths: Iterable<string>, definitions: Iterable<string> = []): Set<string> {
  const names = new Set(definitions);
  for (const path of paths) {
    for (const segment of path.toLowerCase().split("/")) names.add(segment.split(".", 1)[0] ?? "");
  }
  return names;
}
