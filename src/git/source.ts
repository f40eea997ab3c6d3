import { PullwrightError } from "../domain/errors.js";
import type { PinnedRef } from "../ports/git.js";
import type { GitRunner } from "./runner.js";

export interface Tag {
  /** In full, such as `refs/tags/v1`. */
  readonly ref: string;
  readonly id: string;
  /** What it finally points to. */
  readonly target: string;
}

/** The repository that a mirror follows. */
export interface Source {
  /** Git where the user's settings for this repository apply. */
  readonly settings: GitRunner;
  pin(ref: string | undefined): Promise<PinnedRef>;
  /** Brings the files of `commit` that a partial clone left out, where they can be had. */
  complete(commit: string): Promise<void>;
  tags(): Promise<readonly Tag[]>;
  /** Brings the objects of annotated tags whose commits the mirror has. */
  bringTags(tags: readonly Tag[]): Promise<void>;
  branchTip(branch: string): Promise<string | undefined>;
  /** Runs `git push` with the given options and refspec. */
  push(options: readonly string[], refspec: string): ReturnType<GitRunner["attempt"]>;
}

export const BRANCHES = "refs/heads/";

/** Ids by name, from `ls-remote` or `show-ref`. */
export function parseRefs(listing: string): Map<string, string> {
  const matches = listing.matchAll(/^([0-9a-f]{40,64})[ \t](.+)$/gm);
  return new Map(Array.from(matches, ([, id = "", ref = ""]) => [ref, id]));
}

export function tagsAmong(refs: ReadonlyMap<string, string>): Tag[] {
  return [...refs]
    .filter(([ref]) => ref.startsWith("refs/tags/") && !ref.endsWith("^{}"))
    .map(([ref, id]) => ({ ref, id, target: refs.get(`${ref}^{}`) ?? id }));
}

/** Splits `main~2` into the name and the steps from it. */
export function splitRevision(revision: string): [name: string, steps: string] {
  const at = revision.search(/[~^]/);
  return at < 0 ? [revision, ""] : [revision.slice(0, at), revision.slice(at)];
}

/** A served repository's HEAD often names a branch that was never pushed. If it has just one, that is the default. */
export function soleBranch(refs: Iterable<string>, location: string): string {
  const branches = [...refs].filter((ref) => ref.startsWith(BRANCHES) && !ref.startsWith(`${BRANCHES}pullwright/`));
  const [first] = branches;
  if (first === undefined) throw noCommits(location);
  if (branches.length === 1) return first;
  throw headless(location);
}

export const noCommits = (location: string) =>
  new PullwrightError("usage", `${location} has no commits.`, "Make a first commit, then try again.");

export const headless = (location: string) =>
  new PullwrightError("usage", `HEAD of ${location} is a branch with no commits.`, "Name a branch with --base.");

export const unknownRef = (ref: string, location: string, cure = "Check its spelling, or fetch it first.") =>
  new PullwrightError("usage", `${location} has no branch, tag or commit ${JSON.stringify(ref)}.`, cure);
