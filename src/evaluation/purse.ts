/** An evaluation's budget. Each run's allowance is set aside first, so that runs side by side cannot overspend. */
export class Purse {
  #free: number;
  readonly #loans = new Set<Promise<unknown>>();

  constructor(usd: number) {
    this.#free = usd;
  }

  /** Lends `wantedUsd` once it is free, or what is left if no other loan is out. `spent` tells what was used of it. */
  async lend<Result>(
    wantedUsd: number,
    work: (usd: number) => Promise<Result>,
    spent: () => Promise<number>,
  ): Promise<Result> {
    while (this.#free < wantedUsd && this.#loans.size > 0) await Promise.race(this.#loans);
    const usd = Math.max(0, Math.min(wantedUsd, this.#free));
    this.#free -= usd;
    const working = work(usd).finally(async () => {
      const left = usd - (await spent());
      this.#free += left;
    });
    const loan: Promise<unknown> = working.catch(() => {}).finally(() => this.#loans.delete(loan));
    this.#loans.add(loan);
    await loan;
    return working;
  }
}
