import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const packageOf = (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [];

/** The licences of the packages that went into a bundle, from esbuild's account of it. */
export function licencesOf({ inputs }) {
  const notices = [...new Set(Object.keys(inputs).flatMap(packageOf))].sort().map((folder) => {
    const read = (file) => readFileSync(join(folder, file), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
  });
  return notices.join("\n\n\n");
}
