import { statSync } from "node:fs";
import { closeSealed, isSealed, openSealed, type SealedFile } from "./sealed-file.js";

/**
 * Shares one reader of each file between all views. A file stays open while a view can reach it, so that another
 * process may delete it at any time.
 */
export class OpenFiles<Reader extends object> {
  private readonly readers = new Map<string, WeakRef<Reader>>();
  private readonly descriptors = new Set<SealedFile["descriptor"]>();
  private readonly unreachable = new FinalizationRegistry<() => void>((release) => release());

  constructor(private readonly readerOf: (file: SealedFile) => Reader) {}

  get(path: string): Reader {
    const known = this.readers.get(path)?.deref();
    const status = known && statSync(path, { throwIfNoEntry: false });
    if (known && status && isSealed(status)) return known;
    const file = openSealed(path);
    this.descriptors.add(file.descriptor);
    this.unreachable.register(file, this.releaseOf(path, file.descriptor));
    const reader = this.readerOf(file);
    this.readers.set(path, new WeakRef(reader));
    return reader;
  }

  close(): void {
    for (const descriptor of this.descriptors) closeSealed(descriptor);
    this.descriptors.clear();
    this.readers.clear();
  }

  private releaseOf(path: string, descriptor: SealedFile["descriptor"]): () => void {
    return () => {
      closeSealed(descriptor);
      this.descriptors.delete(descriptor);
      if (!this.readers.get(path)?.deref()) this.readers.delete(path);
    };
  }
}
