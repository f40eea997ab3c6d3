// Joins the compiled command line into a few files. Node takes longer to find and link a run's 1,400 modules than the
// run takes to reach its first model call.
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

const OUT = resolve("dist/bundle");
/** Plain JavaScript that every run loads. The other packages stay where npm put them. */
const LIBRARIES = [
  ...[
    "@ai-sdk/anthropic",
    "@ai-sdk/openai",
    "@ai-sdk/provider",
    "commander",
    "diff",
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

rmSync(OUT, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["dist/cli/main.js"],
  outdir: OUT,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  metafile: true,
  plugins: [ownFiles],
  // Libraries in CommonJS require Node's own modules.
  banner: {
    js: 'import { createRequire as requireFor } from "node:module"; const require = requireFor(import.meta.url);',
  },
});
chmodSync(join(OUT, "main.js"), 0o755);
writeFileSync(join(OUT, "licences.txt"), licencesOf(metafile));
