import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { z } from "zod";
import { errorCode, PullwrightError } from "../domain/errors.js";

/** Reads the JSON file that describes a checkout or an environment. */
export function readRecord<Schema extends z.ZodType>(folder: string, name: string, schema: Schema): z.output<Schema> {
  try {
    return schema.parse(JSON.parse(readFileSync(join(folder, name), "utf8")));
  } catch (cause) {
    if ((errorCode(cause) ?? "ENOENT") !== "ENOENT") throw cause;
    const cure = `Delete ${dirname(folder)} while nothing runs. It is a cache, and is made again.`;
    throw new PullwrightError("store", `${join(folder, name)} is missing or damaged.`, cure, { cause });
  }
}
