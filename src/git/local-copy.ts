import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { borrowing } from "./contexts.js";
import { asLines, shallowCommits } from "./layout.js";
import type { LocalPlace } from "./local-place.js";
import { type Mirror, namesIn } from "./mirror.js";
import { packHistory, typesOf } from "./packs.js";
import type { GitRunner } from "./runner.js";

type Lender = Pick<LocalPlace, "commonFolder">;

const lender = (place: Lender, mirror: Mirror) => borrowing(mirror.git, join(place.commonFolder, "objects"));

/** Copies rather than borrows, so that the user's next `git gc` cannot take a run's base away. */
export async function copyHistory(place: Lender, mirror: Mirror, commit: string, sourceCuts: readonly string[]) {
  const git = lender(place, mirror);
  const mirrorCuts = await shallowCommits(mirror.folder);
  const unconfirmed = mirrorCuts.filter((cut) => !sourceCuts.includes(cut));
  const stillCut = await lackingParents(git, unconfirmed);
  const deepened = unconfirmed.filter((cut) => !stillCut.includes(cut));
  if (mirror.keeps(commit) && deepened.length === 0) return;

  const cuts = [...sourceCuts, ...stillCut];
  await mirror.withScratch(async (scratch) => {
    await writeFile(join(scratch, "shallow"), asLines(cuts));
    const known = deepened.length > 0 ? [] : await mirror.keptCommits();
    const cutShort = git.with({ variables: { GIT_SHALLOW_FILE: join(scratch, "shallow") } });
    await packHistory(cutShort, [commit, ...deepened], known, mirror.packPrefix);
  });
  // A cut that the mirror has not reached yet is listed too, so that processes which copy at once write the same list.
  if (cuts.length + mirrorCuts.length > 0) await mirror.setShallow(await lackingParents(mirror.git, cuts));
  await mirror.keep(commit);
}

/** Those of `commits` that git lacks, or whose parents it lacks. */
async function lackingParents(git: GitRunner, commits: readonly string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const uncut = git.with({ variables: { GIT_SHALLOW_FILE: "/dev/null" } });
  const present = [...(await typesOf(git, commits)).keys()];
  const list = ["rev-list", "--no-walk", "--parents", "--stdin"];
  const families = (await uncut.lines(list, asLines(present))).map((line) => line.split(" "));
  const found = await typesOf(git, families.flat());
  const whole = new Set(families.filter((family) => family.every((id) => found.has(id))).map(([id]) => id));
  return commits.filter((commit) => !whole.has(commit));
}

/** Takes what a partial clone has gained since the commit was copied, and asks its remote for the rest. */
export async function copyMissingFiles(place: LocalPlace, mirror: Mirror, commit: string): Promise<void> {
  const packs = await namesIn(join(place.commonFolder, "objects/pack"));
  if (!packs.some((name) => name.endsWith(".promisor"))) return;
  const git = lender(place, mirror);
  const missing = await missingAt(mirror, commit);
  const gained = [...(await typesOf(git, missing)).keys()];
  if (gained.length > 0) await packHistory(git, gained, [], mirror.packPrefix);
  const wanted = gained.length > 0 ? await missingAt(mirror, commit) : missing;
  const url = wanted.length > 0 && (await promisorUrl(place));
  if (!url) return;
  const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--stdin"];
  // Offline, the files stay absent, as they are in the clone.
  await mirror.transport
    .with({ cwd: place.root, settings: [["fetch.negotiationAlgorithm", "noop"]] })
    .attempt([...fetch, "--", url], asLines(wanted));
}

async function missingAt(mirror: Mirror, commit: string): Promise<string[]> {
  const lines = await mirror.git.lines(["rev-list", "--objects", "--quiet", "--missing=print", "--no-walk", commit]);
  return lines.filter((line) => line.startsWith("?")).map((line) => line.slice(1));
}

async function promisorUrl({ git }: LocalPlace): Promise<string | undefined> {
  const promisors = await git.ask(["config", "--type=bool", "--get-regexp", "^remote\\..*\\.promisor$"]);
  const remote = /^(remote\..*)\.promisor true$/m.exec(promisors ?? "")?.[1];
  return remote && git.ask(["config", "--get", `${remote}.url`]);
}
