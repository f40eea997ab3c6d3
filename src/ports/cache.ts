/** Keeps results that are costly to repeat. An entry may vanish at any time. */
export interface ResultCache {
  /** The stored JSON value, which the caller validates. */
  get(key: string): Promise<unknown>;
  put(key: string, value: unknown): Promise<void>;
}

/** A folder on this machine that can be made again. */
export interface CachedFolder {
  readonly path: string;
  /** Milliseconds since the epoch. */
  readonly usedAt: number;
  /** False if it is in use, and so stays. */
  remove(): Promise<boolean>;
}
