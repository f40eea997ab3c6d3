import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { join, resolve } from "node:path";
import { errorCode, explain, PullwrightError } from "../../domain/errors.js";
import { fileSize, oneLine } from "../../domain/text.js";
import { GB, isOffered } from "./offers.js";

/** Beside the weights: the context and llama.cpp's own buffers, at their smallest. */
const LEAST_OVERHEAD = 0.5 * GB;
const HUB_FILE = /^(\w[\w.-]*\/\w[\w.-]*)\/((?:\w[\w.+-]*\/)*\w[\w.+-]*)$/;
const FORMS = "Write local/PATH for a .gguf file here, or local/OWNER/REPOSITORY/FILE.gguf for one on Hugging Face.";

export interface HubFile {
  readonly repository: string;
  readonly file: string;
}

export interface ModelFile {
  /** Where it is, or will be once it is downloaded. */
  readonly path: string;
  readonly hub?: HubFile;
}

/** What follows `local/` names a file on this machine, or else one on the hub, which is kept in `folder`. */
export function locateModel(name: string, folder: string, homeFolder: string): ModelFile {
  const path = name.startsWith("~/") ? join(homeFolder, name.slice(2)) : resolve(name);
  // The current folder may be a stranger's repository, which must not supply the default model.
  if (existsSync(path) && !isOffered(name)) return { path };
  if (!/\.gguf$/i.test(name))
    throw new PullwrightError("config", `local/${oneLine(name, 200)} names no GGUF file.`, FORMS);
  const [, repository, file] = HUB_FILE.exec(name) ?? [];
  if (!repository || !file) throw new PullwrightError("config", `There is no model file ${path}.`, FORMS);
  if (/-\d{5}-of-\d{5}\.gguf$/i.test(file)) {
    const cure = "Download all of its parts into one folder, and give the first as local/PATH.";
    throw new PullwrightError("config", `${file} is one part of a split model.`, cure);
  }
  return { path: join(folder, repository, file), hub: { repository, file } };
}

export function checkMemory(name: string, bytes: number, memory: number): void {
  if (bytes + LEAST_OVERHEAD <= memory) return;
  throw new PullwrightError(
    "config",
    `${name} needs over ${fileSize(bytes + LEAST_OVERHEAD)} of memory, and this machine has ${fileSize(memory)}.`,
    "Choose a smaller model or quantisation. For a model on a large GPU, start the server yourself and add it under models.servers.",
  );
}

/** Throws `config` unless `path` is a GGUF file that the memory can hold. */
export async function checkModelFile(path: string, memory: number): Promise<void> {
  const { magic, size } = await readStart(path).catch((error: unknown) => {
    const cause = errorCode(error) === "EISDIR" ? "it is a folder." : explain(error);
    throw new PullwrightError("config", `Cannot read the model ${path}: ${cause}`, FORMS);
  });
  if (magic !== "GGUF") {
    const cure = "llama.cpp runs GGUF files only. Download the model's GGUF build, or convert it.";
    throw new PullwrightError("config", `${path} is not a GGUF file.`, cure);
  }
  checkMemory(path, size, memory);
}

async function readStart(path: string): Promise<{ magic: string; size: number }> {
  const file = await open(path);
  try {
    const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0);
    return { magic: buffer.toString("latin1"), size: (await file.stat()).size };
  } finally {
    await file.close();
  }
}
