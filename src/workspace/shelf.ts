import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CachedFolder } from "../ports/cache.js";
import { namesIn, removeTree, statusOf } from "./disk.js";
import { lock, tryLock } from "./lock.js";
import { isAbandoned, ownedName } from "./owner.js";

/** How long another container's workspace may lie idle before it counts as left behind. */
export const FOREIGN_PATIENCE_MS = 24 * 3600_000;
const USERS = "users";

/** An item that cannot be cleaned away until it is released, or its process ends. */
export interface Loan {
  readonly key: string;
  readonly folder: string;
  release(): void;
}

/** Immutable folders that processes share. Each is built once, and appears whole or not at all. */
export class Shelf {
  /** This process's open loans. While an item is lent, nobody can clean it away, so another loan needs no lock. */
  private readonly loans = new Set<Loan>();

  /** `drafts` is on the same file system, and is cleared of what dead processes left. */
  constructor(
    private readonly folder: string,
    private readonly drafts: string,
  ) {}

  async obtain(key: string, build: (draft: string) => Promise<void>): Promise<Loan> {
    return (await this.obtainIfBuilt(key, (draft) => build(draft).then(() => true))) as Loan;
  }

  /** `build` answers whether it made the item. */
  async obtainIfBuilt(key: string, build: (draft: string) => Promise<boolean>): Promise<Loan | undefined> {
    if (this.isLent(key)) return this.lend(key);
    const unlock = await lock(this.lockPath(key), this.drafts);
    const draft = join(this.drafts, ownedName());
    try {
      if (!this.has(key)) {
        mkdirSync(join(draft, USERS), { recursive: true });
        if (!(await build(draft))) return undefined;
        renameSync(draft, join(this.folder, key));
      }
      return this.lend(key);
    } finally {
      unlock();
      await removeTree(draft);
    }
  }

  async borrow(key: string): Promise<Loan | undefined> {
    if (this.isLent(key)) return this.lend(key);
    const unlock = await lock(this.lockPath(key), this.drafts);
    try {
      return this.has(key) ? this.lend(key) : undefined;
    } finally {
      unlock();
    }
  }

  folderOf(key: string): string {
    return join(this.folder, key);
  }

  has(key: string): boolean {
    return existsSync(this.folderOf(key));
  }

  /** The newest first. */
  keys(prefix = ""): string[] {
    const items = namesIn(this.folder)
      .filter((name) => !name.startsWith(".") && name.startsWith(prefix))
      .map((key) => ({ key, builtAt: statusOf(join(this.folder, key))?.mtimeMs ?? 0 }));
    return items.sort((first, second) => second.builtAt - first.builtAt).map(({ key }) => key);
  }

  /** Each can be removed once it has lain unused for `unusedForMs`. */
  items(unusedForMs: number): CachedFolder[] {
    return this.keys().map((key) => ({
      path: this.folderOf(key),
      usedAt: this.lastUse(key),
      remove: () => this.remove(key, unusedForMs),
    }));
  }

  /** Returns how many items it removed. */
  async clean(unusedForMs: number, prefix = ""): Promise<number> {
    let removed = 0;
    for (const key of this.keys(prefix)) if (await this.remove(key, unusedForMs)) removed++;
    return removed;
  }

  private async remove(key: string, unusedForMs: number): Promise<boolean> {
    const unlock = tryLock(this.lockPath(key), this.drafts);
    if (!unlock) return false;
    const bin = join(this.drafts, ownedName());
    try {
      if (!this.isUnused(key, unusedForMs)) return false;
      renameSync(join(this.folder, key), bin);
    } finally {
      unlock();
    }
    await removeTree(bin);
    return true;
  }

  private lend(key: string): Loan {
    const folder = join(this.folder, key);
    const ticket = join(folder, USERS, ownedName());
    writeFileSync(ticket, "");
    const release = () => {
      this.loans.delete(loan);
      rmSync(ticket, { force: true });
    };
    const loan = { key, folder, release };
    this.loans.add(loan);
    return loan;
  }

  private isLent(key: string): boolean {
    return [...this.loans].some((loan) => loan.key === key) && this.has(key);
  }

  private isUnused(key: string, forMs: number): boolean {
    const users = join(this.folder, key, USERS);
    if (!this.has(key) || Date.now() - this.lastUse(key) < forMs) return false;
    return namesIn(users).every((user) => isAbandoned(join(users, user), FOREIGN_PATIENCE_MS));
  }

  /** Each loan and each release touches the folder of users. */
  private lastUse(key: string): number {
    return Math.floor(statusOf(join(this.folder, key, USERS))?.mtimeMs ?? 0);
  }

  private lockPath(key: string): string {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return join(this.folder, `.${key}.lock`);
  }
}
