import { type Inverted, Inverter } from "./inverter.js";
import { mergeRuns } from "./merge-runs.js";
import { closeSealed, openSealed } from "./sealed-file.js";
import { type Document, Segment, writeSegment } from "./segment.js";

export interface WrittenSegment {
  readonly bytes: number;
  readonly documents: number;
}

/** The work that may be done on another thread. */
class Jobs {
  #inverter: Inverter | undefined;

  /** `bytes` holds the contents one after another. */
  async invert(job: { bytes: Uint8Array; ends: readonly number[]; firstDoc: number }): Promise<Inverted> {
    const { bytes, ends, firstDoc } = job;
    const all = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const contents = ends.map((end, index) => all.subarray(ends[index - 1] ?? 0, end));
    this.#inverter ??= new Inverter();
    return this.#inverter.invert(contents, firstDoc);
  }

  async write(job: { path: string; runs: readonly Uint8Array[]; documents: Document[] }): Promise<WrittenSegment> {
    const { path, runs, documents } = job;
    return { bytes: await writeSegment(path, mergeRuns(runs), documents), documents: documents.length };
  }

  /** Keeps the documents that `live` marks. */
  async merge(job: { path: string; sources: readonly string[]; live: Uint8Array }): Promise<WrittenSegment> {
    const { path, sources, live } = job;
    const parts = sources.map((source) => {
      const file = openSealed(source);
      try {
        const segment = new Segment(file);
        return { run: segment.run(), documents: segment.documents().filter(({ doc }) => live[doc]) };
      } finally {
        closeSealed(file.descriptor);
      }
    });
    const run = mergeRuns(
      parts.map((part) => part.run),
      live,
    );
    return this.write({ path, runs: [run], documents: parts.flatMap((part) => part.documents) });
  }
}

export type JobName = keyof Jobs;
export type JobInput<Name extends JobName> = Parameters<Jobs[Name]>[0];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<Jobs[Name]>>;

export function createJobRunner() {
  const jobs = new Jobs();
  return <Name extends JobName>(name: Name, input: JobInput<Name>) =>
    (jobs[name] as (input: JobInput<Name>) => Promise<JobOutput<Name>>)(input);
}
