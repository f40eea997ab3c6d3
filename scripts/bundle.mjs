// Joins the compiled command line into a few files. Node takes longer to find and link a run's 1,400 modules than the
// run takes to reach its first model call.
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { asFunction } from "./chunks.mjs";
import { licencesOf } from "./licences.mjs";

const OUT = resolve("dist/bundle");
/** Plain JavaScript that every run loads. The other packages stay where npm put them. */
const LIBRARIES = [
  ...[
    "@ai-sdk/anthropic",
    "@ai-sdk/openai",
    "@ai-sdk/provider",
    "@pydantic/genai-prices",
    "@secretlint/secretlint-rule-preset-recommend",
    "commander",
    "diff",
    "eventsource-parser",
    "fast-xml-parser",
    "jsonc-parser",
  ],
  ...["kysely", "markdown-it", "picomatch", "semver", "smol-toml", "unbash", "undici", "yaml", "zod"],
];
const isBundled = (name) => LIBRARIES.some((library) => `${name}/`.startsWith(`${library}/`));
const isOurs = (path) => !path.includes("/node_modules/") || path.startsWith(resolve("dist"));

const ownFiles = {
  name: "own-files",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[^./]/ }, ({ path, importer }) =>
      isOurs(importer) && !isBundled(path) ? { external: true } : undefined,
    );
    // Assets and workers are found from where each module was compiled to.
    onLoad({ filter: /\.js$/ }, ({ path }) => {
      if (!isOurs(path)) return undefined;
      const place = `new URL(${JSON.stringify(relative(OUT, path))}, import.meta.url).href`;
      // Only through a namespace import can the unused parts of zod, such as its languages, be left out.
      const source = readFileSync(path, "utf8").replace('import { z } from "zod"', 'import * as z from "zod"');
      return { contents: source.replaceAll("import.meta.url", place) };
    });
  },
};

const common = { bundle: true, format: "esm", platform: "node", target: "node20" };
const { metafile, outputFiles } = await build({
  ...common,
  entryPoints: { cli: "dist/cli/main.js" },
  outdir: OUT,
  splitting: true,
  mainFields: ["module", "main"],
  metafile: true,
  plugins: [ownFiles],
  write: false,
});
const chunks = outputFiles.map(({ path, text }) => ({ path, text: asFunction(basename(path), text) }));
const id = chunks.reduce((hash, { text }) => hash.update(text), createHash("sha256")).digest("hex");

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT);
for (const { path, text } of chunks) writeFileSync(path, text);
await build({
  ...common,
  entryPoints: ["dist/cli/launcher.js"],
  outfile: join(OUT, "main.js"),
  define: { BUNDLE: JSON.stringify({ id: id.slice(0, 16), entry: "./cli.js" }) },
});
chmodSync(join(OUT, "main.js"), 0o755);
writeFileSync(join(OUT, "licences.txt"), licencesOf(metafile));
