// The grammars' packages hold dozens of languages, so they are development dependencies and only these are shipped.
import { copyFileSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const target = fileURLToPath(new URL("../dist/grammars", import.meta.url));
const BUNDLES = [
  {
    manifest: require.resolve("@vscode/tree-sitter-wasm/package.json"),
    folder: "wasm",
    grammars: ["c-sharp", "cpp", "go", "java", "javascript", "python", "ruby", "rust", "tsx", "typescript"],
  },
  { manifest: require.resolve("@cursorless/tree-sitter-wasms/package.json"), folder: "out", grammars: ["c", "hcl"] },
];

mkdirSync(target, { recursive: true });
for (const { manifest, folder, grammars } of BUNDLES) {
  for (const name of grammars) {
    copyFileSync(join(dirname(manifest), folder, `tree-sitter-${name}.wasm`), join(target, `${name}.wasm`));
  }
}
