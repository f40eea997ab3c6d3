import { closeSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Script } from "node:vm";

/** A run that takes this many times longer than the one that was saved has compiled code worth adding. */
const WORTH_SAVING_AGAIN = 2;

interface Contents {
  readonly cpuMs: number;
  readonly compiled: ReadonlyMap<string, Buffer>;
}

/** What V8 compiled in earlier runs of a command. Node has such a cache of its own only from release 22. */
export class CodeCache {
  private readonly saved: Contents;
  private readonly scripts = new Map<string, Script>();
  private hasMissed = false;

  constructor(private readonly file: string) {
    this.saved = read(file);
  }

  /** V8 compares only the source's length, so `name` must change whenever the source does. */
  compile(name: string, filename: string): Script {
    const cachedData = this.saved.compiled.get(name);
    const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
    this.hasMissed ||= script.cachedDataRejected !== false;
    this.scripts.set(name, script);
    return script;
  }

  /** Does nothing where the folder cannot be written. */
  save(): void {
    const cpuMs = process.cpuUsage().user / 1000;
    if (!this.hasMissed && cpuMs < this.saved.cpuMs * WORTH_SAVING_AGAIN) return;
    const draft = `${this.file}.${process.pid}`;
    try {
      mkdirSync(dirname(draft), { recursive: true, mode: 0o755 });
      closeSync(openSync(draft, "wx", 0o644));
    } catch {
      return;
    }
    try {
      const compiled = new Map(this.saved.compiled);
      for (const [name, script] of this.scripts) compiled.set(name, script.createCachedData());
      // V8 trusts the bytes, so a file must never be seen half written.
      writeFileSync(draft, pack({ cpuMs: Math.max(cpuMs, this.saved.cpuMs), compiled }), { flush: true });
      renameSync(draft, this.file);
    } catch {
      rmSync(draft, { force: true });
    }
  }
}

/** A line of JSON that lists the parts, and then the parts. */
function pack({ cpuMs, compiled }: Contents): Buffer {
  const sizes = Array.from(compiled, ([name, { length }]) => [name, length]);
  return Buffer.concat([Buffer.from(`${JSON.stringify({ cpuMs, sizes })}\n`), ...compiled.values()]);
}

function read(file: string): Contents {
  const nothing = { cpuMs: 0, compiled: new Map() };
  try {
    const bytes = readFileSync(file);
    let at = bytes.indexOf("\n") + 1;
    const { cpuMs, sizes } = JSON.parse(bytes.toString("utf8", 0, at)) as { cpuMs: number; sizes: [string, number][] };
    const compiled = new Map<string, Buffer>();
    for (const [name, size] of sizes) {
      compiled.set(name, bytes.subarray(at, at + size));
      at += size;
    }
    return at === bytes.length ? { cpuMs, compiled } : nothing;
  } catch {
    return nothing;
  }
}
