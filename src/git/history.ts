import { copyFile, link } from "node:fs/promises";
import { join } from "node:path";
import type { CheckoutPlace } from "../ports/git.js";
import { asLines, createGitFolder, isObjectId, shallowCommits } from "./layout.js";
import { type Mirror, namesIn } from "./mirror.js";
import { packHistory, typesOf } from "./packs.js";
import type { Source, Tag } from "./source.js";

const CORE_SETTINGS = ["bare = false", "fileMode = true", "checkStat = minimal", "trustctime = false"];
/** The files are git's blobs byte for byte, so git must convert none of them. */
const NO_CONVERSION = "* -text -eol -ident -filter -working-tree-encoding\n";
/** History is packed in two parts, this many commits apart, so that a slightly older base can share the larger. */
const RECENT_COMMITS = 200;
const MAX_SHARED_PACKS = 32;

/** Makes the `.git` that a sandbox sees. A pack is named after the commit whose history it completes. */
export async function exportHistory(
  mirror: Mirror,
  source: Source,
  place: Omit<CheckoutPlace, "files">,
  nearby?: CheckoutPlace,
) {
  const { commit, gitFolder } = place;
  const [tags, cuts] = await Promise.all([tagsUpTo(mirror, source, commit), cutsBelow(mirror, commit)]);
  await createGitFolder(gitFolder, {
    format: mirror.format,
    core: CORE_SETTINGS,
    files: {
      HEAD: `${commit}\n`,
      "packed-refs": asLines(tags.map(({ id, ref }) => `${id} ${ref}`)),
      "info/attributes": NO_CONVERSION,
      ...(cuts.length > 0 && { shallow: asLines(cuts) }),
    },
  });
  const packs = join(gitFolder, "objects/pack");
  const sameDepth = nearby && (await shallowCommits(nearby.gitFolder)).join() === cuts.join();
  const packed = sameDepth ? await sharePacks(mirror, commit, join(nearby.gitFolder, "objects/pack"), packs) : [];
  const older =
    packed.length > 0 ? undefined : await mirror.git.ask(["rev-parse", "--verify", `${commit}~${RECENT_COMMITS}`]);
  for (const tip of older ? [older, commit] : [commit]) {
    await packHistory(mirror.git, [tip], packed, join(packs, tip));
    packed.push(tip);
  }
  const annotated = tags.filter(({ id, target }) => id !== target).map(({ id }) => id);
  if (annotated.length > 0) await packHistory(mirror.git, annotated, [commit], join(packs, "tags"));
}

/** Links the packs that hold only history of `commit`, and returns their tips. */
async function sharePacks(mirror: Mirror, commit: string, from: string, to: string): Promise<string[]> {
  const tipOf = (name: string) => name.slice(0, name.indexOf("-"));
  const names = await namesIn(from);
  const tips = await ancestorsAmong(mirror, commit, [...new Set(names.map(tipOf))].filter(isObjectId));
  if (tips.size > MAX_SHARED_PACKS) return [];
  for (const name of names.filter((name) => tips.has(tipOf(name)))) {
    await link(join(from, name), join(to, name)).catch(() => copyFile(join(from, name), join(to, name)));
  }
  return [...tips];
}

async function ancestorsAmong(mirror: Mirror, commit: string, candidates: readonly string[]): Promise<Set<string>> {
  const commits = [...(await typesOf(mirror.git, candidates))]
    .filter(([, type]) => type === "commit")
    .map(([id]) => id);
  if (commits.length === 0) return new Set();
  const others = new Set(await mirror.git.lines(["rev-list", "--stdin"], asLines([...commits, `^${commit}`])));
  return new Set(commits.filter((id) => !others.has(id)));
}

async function tagsUpTo(mirror: Mirror, source: Source, commit: string): Promise<Tag[]> {
  const all = await source.tags();
  const ancestors = await ancestorsAmong(
    mirror,
    commit,
    all.map(({ target }) => target),
  );
  const tags = all.filter(({ target }) => ancestors.has(target));
  const present = await typesOf(
    mirror.git,
    tags.map(({ id }) => id),
  );
  const absent = tags.filter(({ id }) => !present.has(id));
  if (absent.length > 0) await source.bringTags(absent);
  return tags;
}

async function cutsBelow(mirror: Mirror, commit: string): Promise<string[]> {
  return [...(await ancestorsAmong(mirror, commit, await shallowCommits(mirror.folder)))].sort();
}
