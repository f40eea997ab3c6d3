// Bundles web/ into dist/web/. Every file but the page is named by its content, so browsers may keep it for good.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const OUT = "dist/web";

const { metafile } = await build({
  entryPoints: ["web/main.tsx", "web/styles/app.css", "web/icon.svg"],
  outdir: OUT,
  entryNames: "[name]-[hash]",
  assetNames: "[name]-[hash]",
  loader: { ".svg": "copy", ".woff2": "file" },
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  metafile: true,
});

const built = Object.keys(metafile.outputs).map((path) => basename(path));
const page = readFileSync("web/index.html", "utf8").replace(
  /\/assets\/[\w.]+/g,
  (asset) => `/assets/${built.find((name) => extname(name) === extname(asset))}`,
);
const written = { "index.html": page, "licences.txt": licencesOf(metafile) };

for (const [name, text] of Object.entries(written)) writeFileSync(`${OUT}/${name}`, text);
for (const name of readdirSync(OUT)) if (!built.includes(name) && !(name in written)) rmSync(`${OUT}/${name}`);
