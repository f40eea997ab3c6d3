import { randomBytes } from "node:crypto";
import { explain, PullwrightError } from "../domain/errors.js";
import { Turns } from "../domain/turns.js";

export interface WorkspaceLimits {
  readonly perOwner: number;
  readonly inAll: number;
  /** Without it, a workspace lasts until it is closed. */
  readonly idleMs?: number;
}

interface Held<Workspace> {
  readonly owner: string;
  readonly opened: Promise<Workspace>;
  readonly turns: Turns;
  /** Calls that run or wait their turn. */
  users: number;
  idle?: NodeJS.Timeout;
}

/** The open workspaces, by id. The protocol has no sessions, so each belongs to the caller who opened it. */
export class Workspaces<Workspace extends { close(): Promise<void> }> {
  readonly #held = new Map<string, Held<Workspace>>();
  readonly #latest = new Map<string, string>();
  readonly #closing = new Set<Promise<void>>();

  constructor(
    private readonly limits: WorkspaceLimits,
    private readonly log: (text: string) => void,
  ) {}

  /** Still named after it has lain idle too long, so that its owner learns that its changes are gone. */
  latestOf(owner: string): string | undefined {
    return this.#latest.get(owner);
  }

  /** Gives the id at once. A failure to open shows in `use`. */
  open(owner: string, open: (id: string) => Promise<Workspace>): string {
    this.#checkRoomFor(owner);
    const id = `ws-${randomBytes(6).toString("hex")}`;
    const before = this.#latest.get(owner);
    const opened = open(id);
    this.#held.set(id, { owner, opened, turns: new Turns(), users: 0 });
    this.#latest.set(owner, id);
    opened.catch(() => {
      this.#forget(owner, id);
      if (before && !this.#latest.has(owner)) this.#latest.set(owner, before);
    });
    return id;
  }

  async use<Result>(owner: string, id: string, use: (workspace: Workspace) => Promise<Result>): Promise<Result> {
    const held = this.#find(owner, id);
    clearTimeout(held.idle);
    held.users++;
    try {
      return await held.turns.take(async () => use(await held.opened));
    } finally {
      const { idleMs } = this.limits;
      if (--held.users === 0 && idleMs) held.idle = setTimeout(() => this.#dispose(id), idleMs).unref();
    }
  }

  async close(owner: string, id: string): Promise<void> {
    this.#find(owner, id);
    const closed = this.#dispose(id);
    this.#forget(owner, id);
    await closed;
  }

  async closeAll(): Promise<void> {
    for (const id of [...this.#held.keys()]) void this.#dispose(id);
    await Promise.all(this.#closing);
  }

  #find(owner: string, id: string): Held<Workspace> {
    const held = this.#held.get(id);
    if (held?.owner === owner) return held;
    const message = `You have no workspace ${id}. One that was closed, or lay idle too long, is gone with its changes.`;
    throw new PullwrightError("usage", message, "Call open_workspace.");
  }

  #forget(owner: string, id: string): void {
    this.#held.delete(id);
    if (this.#latest.get(owner) === id) this.#latest.delete(owner);
  }

  async #dispose(id: string): Promise<void> {
    const held = this.#held.get(id);
    if (!held) return;
    this.#held.delete(id);
    clearTimeout(held.idle);
    const closing: Promise<void> = held.turns
      .take(async () => (await held.opened).close())
      .catch((error: unknown) => this.log(`Workspace ${id} was not closed: ${explain(error)}`))
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
    await closing;
  }

  #checkRoomFor(owner: string): void {
    const own = [...this.#held].flatMap(([id, held]) => (held.owner === owner ? id : []));
    if (own.length >= this.limits.perOwner) {
      const cure = `Give one to close_workspace: ${own.join(", ")}.`;
      throw new PullwrightError("usage", `You have ${own.length} workspaces open, and may have no more.`, cure);
    }
    if (this.#held.size >= this.limits.inAll) {
      throw new PullwrightError("usage", "The server has no room for another workspace.", "Try again later.");
    }
  }
}
