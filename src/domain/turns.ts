/** Runs tasks one at a time, in the order in which they were given. */
export class Turns {
  private last: Promise<void> | undefined;

  take<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    const result = (this.last ?? Promise.resolve()).then(task);
    // A kept promise would hold its caller's async context, and with it the whole run, until the next turn.
    const letGo = (): void => {
      if (this.last === ended) this.last = undefined;
    };
    const ended = result.then(letGo, letGo);
    this.last = ended;
    return result;
  }
}
