import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { shellQuote } from "../domain/text.js";
import type { PinnedRef } from "../ports/git.js";
import { borrowing } from "./contexts.js";
import { isObjectId, shallowCommits } from "./layout.js";
import { copyHistory, copyMissingFiles } from "./local-copy.js";
import type { LocalPlace } from "./local-place.js";
import type { Mirror } from "./mirror.js";
import { packHistory } from "./packs.js";
import {
  BRANCHES,
  headless,
  noCommits,
  parseRefs,
  type Source,
  soleBranch,
  splitRevision,
  tagsAmong,
  unknownRef,
} from "./source.js";

/** The hooks by which a repository turns a push down. */
const GATE_HOOKS = ["pre-receive", "update"];

/** A repository on this machine. */
export function createLocalSource(place: LocalPlace, mirror: Mirror): Source {
  const objectFolder = join(place.commonFolder, "objects");
  return {
    settings: place.git,
    async pin(ref) {
      const pinned = ref && mirror.keeps(ref) ? { ref, commit: ref } : await resolve(place, ref ?? "HEAD");
      await copyHistory(place, mirror, pinned.commit, await shallowCommits(place.commonFolder));
      return pinned;
    },
    complete: (commit) => copyMissingFiles(place, mirror, commit),
    tags: async () => tagsAmong(parseRefs((await place.git.ask(["show-ref", "--tags", "--dereference"])) ?? "")),
    bringTags(tags) {
      const [ids, targets] = [tags.map(({ id }) => id), tags.map(({ target }) => target)];
      return packHistory(borrowing(mirror.git, objectFolder), ids, targets, mirror.packPrefix);
    },
    branchTip: (branch) => branchTip(place, branch),
    push: (options, refspec) =>
      mirror.withScratch(async (hooks) => {
        const receiver = `--receive-pack=${await receiveCommand(place, hooks)}`;
        // With the source's objects in view, git sees how little it has to send.
        const git = borrowing(mirror.transport, objectFolder).with({ variables: { GIT_ALLOW_PROTOCOL: "file" } });
        return git.attempt(["push", ...options, receiver, "--", place.root, refspec]);
      }),
  };
}

const branchTip = ({ git }: LocalPlace, branch: string) =>
  git.ask(["show-ref", "--verify", "--hash", BRANCHES + branch]);

async function resolve(place: LocalPlace, ref: string): Promise<PinnedRef> {
  const [name, steps] = splitRevision(ref);
  if (ref === "HEAD" || ref === "@") return resolveHead(place);
  if (isObjectId(ref) && (await commitOf(place, ref)) === ref) return { ref, commit: ref };
  const branch = name.replace(/^(refs\/)?heads\//, "");
  // Git would prefer a tag of the same name, but a pull request's base is a branch.
  const tip = await branchTip(place, branch);
  if (tip && !steps) return { ref: branch, commit: tip };
  const commit = await commitOf(place, tip ? tip + steps : ref);
  if (!commit) throw unknownRef(ref, place.root, await cureForMissing(place, ref));
  return { ref, commit };
}

/** A CI job's checkout has no local branches, and often no history. */
async function cureForMissing(place: LocalPlace, ref: string): Promise<string | undefined> {
  if (await commitOf(place, `refs/remotes/origin/${ref}`)) return `Only the remote has it: name it as origin/${ref}.`;
  if ((await shallowCommits(place.commonFolder)).length === 0) return undefined;
  return "This clone is shallow. Fetch the whole history: in CI, with `fetch-depth: 0` or `GIT_DEPTH: 0`.";
}

async function commitOf({ git }: LocalPlace, revision: string): Promise<string | undefined> {
  const verify = (name: string) => git.ask(["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
  const commit = await verify(`${revision}^{commit}`);
  return commit?.startsWith("^") ? undefined : commit;
}

async function resolveHead(place: LocalPlace): Promise<PinnedRef> {
  const [branch, commit] = await Promise.all([
    place.git.ask(["symbolic-ref", "--quiet", "HEAD"]),
    commitOf(place, "HEAD"),
  ]);
  if (commit) return { ref: branch?.replace(BRANCHES, "") ?? "HEAD", commit };
  const branches = await place.git.lines(["for-each-ref", "--format=%(refname)", BRANCHES]);
  if (place.bare) return resolve(place, soleBranch(branches, place.root));
  throw branches.length > 0 ? headless(place.root) : noCommits(place.root);
}

/** A bare repository is a server and runs its hooks. A person's clone may refuse a push, and does nothing else. */
async function receiveCommand(place: LocalPlace, hooks: string): Promise<string> {
  const settings = ["receive.denyCurrentBranch=refuse", "receive.autogc=false", "core.fsmonitor="];
  if (!place.bare) {
    settings.push(`core.hooksPath=${hooks}`);
    for (const name of GATE_HOOKS) {
      const hook = shellQuote(join(place.commonFolder, "hooks", name));
      if (!existsSync(join(place.commonFolder, "hooks", name))) continue;
      await writeFile(join(hooks, name), `#!/bin/sh\n[ -x ${hook} ] || exit 0\nexec ${hook} "$@"\n`, { mode: 0o700 });
    }
  }
  return ["git", ...settings.flatMap((setting) => ["-c", shellQuote(setting)]), "receive-pack"].join(" ");
}
