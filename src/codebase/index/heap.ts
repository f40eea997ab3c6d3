/** Numbers, the one with the greatest key first. A heap is made in linear time, so taking a few is cheaper than a sort. */
export class Heap {
  size: number;

  /** Takes `items` over. `keys` is indexed by item. */
  constructor(
    private readonly items: Int32Array,
    private readonly keys: Float64Array,
  ) {
    this.size = items.length;
    for (let place = (this.size >> 1) - 1; place >= 0; place--) this.sink(place);
  }

  get top(): number {
    return this.items[0] as number;
  }

  pop(): number {
    const { top } = this;
    this.items[0] = this.items[--this.size] as number;
    this.sink(0);
    return top;
  }

  /** Restores the order after the key of the item at `from` has fallen. */
  sink(from: number): void {
    const { items, keys, size } = this;
    const item = items[from] as number;
    const key = keys[item] as number;
    let place = from;
    for (let child = 2 * place + 1; child < size; child = 2 * place + 1) {
      const left = keys[items[child] as number] as number;
      if (child + 1 < size && (keys[items[child + 1] as number] as number) > left) child++;
      if ((keys[items[child] as number] as number) <= key) break;
      items[place] = items[child] as number;
      place = child;
    }
    items[place] = item;
  }
}
