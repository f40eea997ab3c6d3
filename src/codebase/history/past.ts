import type { PastCommit } from "./history.js";

/** Files in a larger commit were swept along, and did not change because of each other. */
const MAX_PATHS_TOGETHER = 30;
const MAX_OWNERS = 3;
const BOT = /\[bot\]/i;

/** Some commits, newest first, and what they tell about each file. */
export class Past {
  private byPath: Map<string, PastCommit[]> | undefined;

  constructor(readonly commits: readonly PastCommit[]) {}

  touching(path: string): readonly PastCommit[] {
    this.byPath ??= groupByPath(this.commits);
    return this.byPath.get(path) ?? [];
  }

  /** `exists` keeps out files that have since been deleted. */
  changedWith(path: string, limit: number, exists: (path: string) => boolean) {
    const commits = this.touching(path).filter(isFocused);
    const others = commits.flatMap(({ paths }) => paths).filter((other) => other !== path && exists(other));
    return mostFrequent(others, limit).map(([other, count]) => ({ path: other, share: count / commits.length }));
  }

  /** One person may have several addresses, or several names at one. They are shown by their latest. */
  frequentAuthors(path: string): string[] {
    const byPeople = this.touching(path).filter(({ author }) => !BOT.test(author.name + author.email));
    const authors = (byPeople.some(isFocused) ? byPeople.filter(isFocused) : byPeople).map(({ author }) => author);
    const latestNames = new Map(authors.toReversed().map(({ name, email }) => [email, name]));
    const names = authors.map(({ name, email }) => (email && latestNames.get(email)) || name);
    return mostFrequent(names, MAX_OWNERS).map(([name]) => `${name} <${authors[names.indexOf(name)]?.email}>`);
  }
}

const isFocused = ({ paths }: PastCommit): boolean => paths.length <= MAX_PATHS_TOGETHER;

function groupByPath(commits: readonly PastCommit[]): Map<string, PastCommit[]> {
  const byPath = new Map<string, PastCommit[]>();
  for (const commit of commits) {
    for (const path of commit.paths) (byPath.get(path) ?? byPath.set(path, []).get(path))?.push(commit);
  }
  return byPath;
}

/** Of two that are as frequent, the one seen first wins. */
function mostFrequent(items: readonly string[], limit: number): [item: string, count: number][] {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort((first, second) => second[1] - first[1]).slice(0, limit);
}
