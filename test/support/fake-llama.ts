import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { shellQuote } from "../../src/domain/text.js";
import { temporaryFolder } from "./folders.js";

const SERVER = fileURLToPath(new URL("fake-llama-server.mjs", import.meta.url));

/** A scripted `llama-server` on PATH, and a model for it. Each reply is what follows the prefill. */
export function fakeLlama(script: { replies?: string[]; failure?: string } = {}) {
  const folder = temporaryFolder();
  const program = `#!/bin/sh\nexec ${shellQuote(process.execPath)} ${shellQuote(SERVER)} "$@"\n`;
  writeFileSync(join(folder, "llama-server"), program, { mode: 0o755 });
  const file = join(folder, "my model.gguf");
  writeFileSync(file, `GGUF${JSON.stringify(script)}`);
  return {
    folder,
    model: `local/${file}`,
    variables: { PATH: `${folder}:${process.env.PATH}` },
    /** Its start, then its requests. */
    log: () => JSON.parse(`[${readFileSync(`${file}.log`, "utf8").trim().replaceAll("\n", ",")}]`),
  };
}
