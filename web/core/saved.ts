export interface Saved {
  get(): string | undefined;
  set(value: string | undefined): void;
}

/** A browser that blocks storage throws at any use of it, and then nothing is remembered. */
export function saved(storage: "localStorage" | "sessionStorage", name: string): Saved {
  const key = `pullwright-${name}`;
  const attempt = <Result>(use: (store: Storage) => Result): Result | undefined => {
    try {
      return use(window[storage]);
    } catch {
      return undefined;
    }
  };
  return {
    get: () => attempt((store) => store.getItem(key)) ?? undefined,
    set: (value) => attempt((store) => (value === undefined ? store.removeItem(key) : store.setItem(key, value))),
  };
}
