import { posix } from "node:path";
import { isTreePath } from "../../domain/git-path.js";
import type { Concern } from "../../domain/policy.js";
import type { Tree } from "../../ports/git.js";
import { createPathPolicy, type PathRules, pathWithin } from "../paths.js";
import { type Change, type ChangedFile, pathsOf } from "./change.js";
import { risk, violation } from "./concerns.js";

const UNDO = "Undo that, and hand back if the ticket needs it.";

/** Where a change lands: its paths, its links, its submodules, and names that clash. */
export async function placeConcerns(change: Change, rules: PathRules): Promise<Concern[]> {
  const policy = createPathPolicy(rules);
  const paths = change.files.flatMap(pathsOf);
  const denied = paths.flatMap((path) => {
    const { decision, reason } = policy.judge(path);
    return decision === "deny" ? violation("path", `${reason} ${UNDO}`, path) : [];
  });
  return [
    ...denied,
    ...(await throughLinks(change.base, paths, rules)),
    ...change.files.flatMap(specialFileConcerns),
    ...(await clashes(change)),
  ];
}

const targetOf = (link: string, content: Buffer): string =>
  posix.join(posix.dirname(link), content.toString().replaceAll("\\", "/")).replace(/\/$/, "");

/** What a forbidden link points to is forbidden too. Being outside the allowed paths does not spread in that way. */
async function throughLinks(base: Tree, paths: readonly string[], { policy, ticket }: PathRules): Promise<Concern[]> {
  const forbidding = createPathPolicy({
    policy: { ...policy, scopes: policy.scopes.map((scope) => ({ ...scope, allowedPaths: [] })) },
    ticket: ticket && { ...ticket, allowedPaths: [] },
  });
  const concerns: Concern[] = [];
  for (const { path: link, mode } of (await base.entries()).values()) {
    const content = mode === "120000" ? await base.read(link) : undefined;
    const target = content && targetOf(link, content);
    if (!target || !isTreePath(target)) continue;
    for (const path of paths) {
      const inner = pathWithin(target, path);
      const verdict = inner === undefined ? undefined : forbidding.judge(posix.join(link, inner));
      if (verdict?.decision !== "deny") continue;
      concerns.push(violation("path", `The link ${link} leads to ${path}. ${verdict.reason} ${UNDO}`, path));
    }
  }
  return concerns;
}

function specialFileConcerns({ path, before, after }: ChangedFile): Concern[] {
  if (before?.mode === "160000" || after?.mode === "160000") {
    const what = after?.mode === "160000" ? `points to ${after.blob}` : "is removed";
    return [risk("dependency", [path, after?.blob], `The submodule ${path} ${what}.`, path)];
  }
  if (after?.mode !== "120000") return [];
  const written = after.bytes.toString();
  // After a name, which may itself be a link, `..` can lead anywhere.
  const isPlain =
    !/^([\\/~]|[a-z]:)/i.test(written) && !/(^|[\\/])\.\.($|[\\/])/.test(written.replace(/^(\.\.?(\/|$))+/, ""));
  if (isPlain && isTreePath(targetOf(path, after.bytes))) return [];
  return [violation("path", `${path} is a link that may lead out of the repository's files. Remove it.`, path)];
}

async function clashes({ head, files }: Change): Promise<Concern[]> {
  const added = files.filter(({ status }) => status === "added" || status === "renamed").map(({ path }) => path);
  if (added.length === 0) return [];
  const spellings = new Map(added.map((path) => [path.normalize("NFC").toLowerCase(), path]));
  return (await head.pathsIn(".")).flatMap((other) => {
    const path = spellings.get(other.normalize("NFC").toLowerCase());
    if (path === undefined || path === other) return [];
    return violation("path", `${path} and ${other} are one file on macOS and Windows. Use another name.`, path);
  });
}
