import { Heap } from "./heap.js";
import { Postings, RunReader, RunWriter } from "./run.js";

/** As many as a double can tell apart beside a hash of 48 bits. */
export const MAX_RUNS = 32;

/** Joins runs whose documents ascend from each to the next. With `live`, only the documents that it marks stay. */
export function mergeRuns(runs: readonly Uint8Array[], live?: Uint8Array): Uint8Array {
  if (runs.length === 1 && !live) return runs[0] as Uint8Array;
  const readers = runs.map((run) => new RunReader(run));
  const writer = new RunWriter(runs.reduce((sum, run) => sum + run.length, 2 ** 20));
  // The least hash comes first, and of equal ones the earlier run's.
  const keyOf = (run: number) => -((readers[run] as RunReader).hash + run / MAX_RUNS);
  const keys = Float64Array.from(readers, (_, run) => keyOf(run));
  const heap = new Heap(Int32Array.from(readers.keys()), keys);
  const postings = new Postings();
  for (let reader = readers[heap.top] as RunReader; reader.hash !== Number.POSITIVE_INFINITY; ) {
    const { hash } = reader;
    postings.size = 0;
    for (; reader.hash === hash; reader = readers[heap.top] as RunReader) {
      reader.readInto(postings);
      reader.next();
      keys[heap.top] = keyOf(heap.top);
      heap.sink(0);
    }
    if (live) postings.keep(live);
    writer.add(hash, postings);
  }
  return writer.finish();
}
