import { type CampaignFile, MOST_REPOSITORIES } from "../config/campaign-file.js";
import { PullwrightError } from "../domain/errors.js";
import { narrowMatcher } from "../policy/globs.js";
import type { Target } from "../ports/campaigns.js";

const PATTERN = /[*?{[]/;
/** Not `https://`, `git@host:path` or `host.example:path`. */
const ON_FORGE = /^([\w-]+):(?!\/\/)(.*)$/;

/** Where repositories are found. Whoever may not reach all of them is refused here. */
export interface Catalogue {
  readonly forgeNames: readonly string[];
  /** The paths on a forge that a pattern may match. */
  list(forge: string): Promise<readonly string[]>;
  admit(place: NonNullable<Target["forge"]>): Promise<void>;
  /** For a URL or a folder. */
  locate(location: string): Promise<Target>;
}

export const isFolder = (entry: string): boolean => !/^[^/]+:/.test(entry);

export const onForge = (name: string, path: string): Target => ({ repo: `${name}:${path}`, forge: { name, path } });

const segmented = (text: string): string =>
  text
    .toLowerCase()
    .replace(/\.git\/?$/, "")
    .replace(/[:/]+/g, "/")
    .replace(/^\//, "");

/** Globs that match whole segments anywhere in a repository's name, in any letter case. */
export function repositoryMatcher(globs: readonly string[]): (repo: string) => boolean {
  const match = narrowMatcher(globs.map((glob) => `**/${segmented(glob)}`));
  return (repo) => match(segmented(repo)) !== undefined;
}

/** In the file's order, each once. What a pattern matches is in alphabetical order. */
export async function selectRepositories(
  { repositories, exclude }: Pick<CampaignFile, "repositories" | "exclude">,
  catalogue: Catalogue,
): Promise<Target[]> {
  const lists = new Map<string, readonly string[]>();

  async function expand(entry: string): Promise<Target[]> {
    const [, name, path = ""] = ON_FORGE.exec(entry) ?? [];
    if (name === undefined) {
      if (!entry.includes("*")) return [await catalogue.locate(entry)];
      throw new PullwrightError("usage", `The pattern ${entry} names no forge.`, forgeCure(catalogue));
    }
    const forge = catalogue.forgeNames.find((known) => known.toLowerCase() === name.toLowerCase());
    if (!forge) throw new PullwrightError("usage", `There is no forge named ${name}.`, forgeCure(catalogue));
    if (!PATTERN.test(path)) {
      await catalogue.admit({ name: forge, path });
      return [onForge(forge, path)];
    }
    const listed = lists.get(forge) ?? (await catalogue.list(forge)).toSorted();
    lists.set(forge, listed);
    const match = narrowMatcher([path.toLowerCase()]);
    return listed.filter((each) => match(each.toLowerCase())).map((each) => onForge(forge, each));
  }

  const isExcluded = repositoryMatcher(exclude);
  const selected = new Map<string, Target>();
  for (const entry of repositories) {
    for (const target of await expand(entry)) {
      const key = target.forge ? target.repo.toLowerCase() : target.repo;
      if (!selected.has(key) && !isExcluded(target.repo)) selected.set(key, target);
    }
  }
  if (selected.size <= MOST_REPOSITORIES) return [...selected.values()];
  const message = `The campaign selects ${selected.size} repositories, and the limit is ${MOST_REPOSITORIES}.`;
  throw new PullwrightError("usage", message, "Split it into several campaigns.");
}

function forgeCure({ forgeNames }: Catalogue): string {
  if (forgeNames.length === 0) return "Connect a forge with `pullwright init`, then write FORGE:acme/*.";
  return `Write it as FORGE:PATH, such as ${forgeNames[0]}:acme/*. The forges are: ${forgeNames.join(", ")}.`;
}
