/** Shares the answers to the latest few questions. A failure is not remembered. */
export class Recent<Value> {
  private readonly answers = new Map<string, Promise<Value>>();

  constructor(private readonly capacity: number) {}

  obtain(key: string, make: () => Promise<Value>): Promise<Value> {
    const answer = this.find(key) ?? this.start(key, make);
    // A map keeps the order of insertion, so its first key is the least recently used.
    this.answers.delete(key);
    this.answers.set(key, answer);
    for (const oldest of this.answers.keys()) {
      if (this.answers.size <= this.capacity) break;
      this.answers.delete(oldest);
    }
    return answer;
  }

  find(key: string): Promise<Value> | undefined {
    return this.answers.get(key);
  }

  clear(): void {
    this.answers.clear();
  }

  private start(key: string, make: () => Promise<Value>): Promise<Value> {
    const answer = make();
    answer.catch(() => this.answers.get(key) === answer && this.answers.delete(key));
    return answer;
  }
}
