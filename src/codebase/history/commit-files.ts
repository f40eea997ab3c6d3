import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../domain/digest.js";
import { namesIn } from "../../workspace/disk.js";

/** A new format takes a new suffix. Files of another one go unused, and so are cleaned. */
const SUFFIX = ".commits1";

/** Lines of text in files that are named after their content, so processes need no lock and damage shows. */
export class CommitFiles {
  constructor(private readonly folder: string) {}

  names(): string[] {
    return namesIn(this.folder).filter((name) => name.endsWith(SUFFIX));
  }

  /** A damaged file is removed, and holds nothing. */
  async read(name: string): Promise<string[]> {
    const bytes = await readFile(join(this.folder, name)).catch(() => undefined);
    if (bytes && sha256(bytes) + SUFFIX === name) return bytes.toString().split("\n");
    await this.remove(name);
    return [];
  }

  /** Returns the file's name. On a full or read-only disk the lines are simply made again next time. */
  async write(lines: readonly string[]): Promise<string | undefined> {
    const content = Buffer.from(lines.join("\n"));
    const [name, draft] = [sha256(content) + SUFFIX, randomUUID()];
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await writeFile(join(this.folder, draft), content);
      await rename(join(this.folder, draft), join(this.folder, name));
      return name;
    } catch {
      await this.remove(draft);
      return undefined;
    }
  }

  markUsed(name: string): Promise<void> {
    const now = new Date();
    return utimes(join(this.folder, name), now, now).catch(() => {});
  }

  remove(name: string): Promise<void> {
    return rm(join(this.folder, name), { recursive: true, force: true }).catch(() => {});
  }
}
