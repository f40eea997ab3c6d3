import { head } from "../../domain/text.js";
import { Turns } from "../../domain/turns.js";
import type { Ancestor, CommitWithPaths, Repository } from "../../ports/git.js";
import { CommitFiles } from "./commit-files.js";
import type { PastCommit } from "./history.js";

const BATCH = 1000;
const MAX_SMALL_FILES = 32;
const MAX_MESSAGE_LENGTH = 4000;
/** An import or a reformatting says nothing about any one file. */
const MAX_PATHS = 1000;

type Fields = [name: string, email: string, at: number, message: string, paths: readonly string[]];

interface Slot {
  /** Parsed when first needed. */
  commit: string | PastCommit;
  file: string | undefined;
}

/** A shallow clone shows its oldest commits as roots, and they have other paths once it is deepened. */
const keyOf = ({ id, isRoot }: Ancestor): string => (isRoot ? `${id}!` : id);

/** What git has said of one repository's commits, kept on disk. */
export class CommitCache {
  private readonly files: CommitFiles;
  private readonly slots = new Map<string, Slot>();
  private readonly keysByFile = new Map<string, readonly string[]>();
  private readonly turns = new Turns();

  constructor(folder: string) {
    this.files = new CommitFiles(folder);
  }

  /** In the order of `wanted`. */
  describe(repository: Repository, wanted: readonly Ancestor[]): Promise<PastCommit[]> {
    return this.turns.take(async () => {
      const unknown = () => wanted.filter((ancestor) => !this.slots.has(keyOf(ancestor)));
      if (unknown().length > 0) await this.load();
      const missing = unknown();
      const passing = new Map<string, PastCommit>();
      for (let start = 0; start < missing.length; start += BATCH) {
        await this.learn(repository, missing.slice(start, start + BATCH), passing);
      }
      await this.mergeSmallFiles();
      const used = new Set(wanted.flatMap((ancestor) => this.slots.get(keyOf(ancestor))?.file ?? []));
      await Promise.all([...used].map((name) => this.files.markUsed(name)));
      return wanted.flatMap((ancestor) => this.commitOf(keyOf(ancestor)) ?? passing.get(ancestor.id) ?? []);
    });
  }

  private async load(): Promise<void> {
    for (const name of this.files.names()) {
      if (!this.keysByFile.has(name)) this.hold(name, await this.files.read(name));
    }
  }

  /** Commits whose trees the repository lacks for now go into `passing`, and are not kept. */
  private async learn(repository: Repository, batch: readonly Ancestor[], passing: Map<string, PastCommit>) {
    const keys = new Map(batch.map((ancestor) => [ancestor.id, keyOf(ancestor)]));
    const lines: string[] = [];
    for (const described of await repository.describeCommits([...keys.keys()])) {
      if (described.paths) lines.push(lineOf(keys.get(described.id) ?? described.id, trimmed(described)));
      else passing.set(described.id, trimmed(described));
    }
    if (lines.length > 0) this.hold(await this.files.write(lines), lines);
  }

  private hold(file: string | undefined, lines: readonly string[]): void {
    const keys = lines.map((line) => {
      const key = line.slice(0, line.indexOf(" "));
      this.slots.set(key, { commit: line, file });
      return key;
    });
    if (file && keys.length > 0) this.keysByFile.set(file, keys);
  }

  /** Each new base adds a file of a few commits. */
  private async mergeSmallFiles(): Promise<void> {
    const small = [...this.keysByFile].filter(([, keys]) => keys.length < BATCH);
    if (small.length <= MAX_SMALL_FILES) return;
    const lines = [...new Set(small.flatMap(([, keys]) => keys))].flatMap((key) => {
      const commit = this.commitOf(key);
      return commit ? lineOf(key, commit) : [];
    });
    const merged = await this.files.write(lines);
    if (!merged) return;
    for (const [name] of small) {
      this.keysByFile.delete(name);
      if (name !== merged) await this.files.remove(name);
    }
    this.hold(merged, lines);
  }

  private commitOf(key: string): PastCommit | undefined {
    const slot = this.slots.get(key);
    if (typeof slot?.commit !== "string") return slot?.commit;
    const [name, email, at, message, paths] = JSON.parse(slot.commit.slice(key.length)) as Fields;
    slot.commit = { id: key.replace("!", ""), author: { name, email }, at, message, paths };
    return slot.commit;
  }
}

function trimmed({ paths = [], message, ...rest }: CommitWithPaths): PastCommit {
  return { ...rest, message: head(message.trim(), MAX_MESSAGE_LENGTH), paths: paths.length > MAX_PATHS ? [] : paths };
}

function lineOf(key: string, { author, at, message, paths }: PastCommit): string {
  return `${key} ${JSON.stringify([author.name, author.email, at, message, paths] satisfies Fields)}`;
}
