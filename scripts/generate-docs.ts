// Rewrites what is made from the zod schemas. With --check, fails if any of it is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { campaignFile } from "../src/config/campaign-file.js";
import { operatorSettings, repositorySettings } from "../src/config/settings.js";
import { settingsReference } from "./settings-reference.js";

const urlOf = (path: string) => new URL(`../${path}`, import.meta.url);
const read = (path: string) => (existsSync(urlOf(path)) ? readFileSync(urlOf(path), "utf8") : "");

/** Editors know draft 7 best. */
function forEditors(title: string, schema: z.ZodType): string {
  const json = z.toJSONSchema(schema, { target: "draft-7", io: "input", unrepresentable: "any" });
  return `${JSON.stringify({ title, ...json }, null, 2)}\n`;
}

const wanted = {
  "docs/settings.md": settingsReference(read("docs/settings.md")),
  "schemas/config.json": forEditors("Pullwright: the operator's settings", operatorSettings),
  "schemas/repository.json": forEditors("Pullwright: a repository's settings", repositorySettings),
  "schemas/campaign.json": forEditors("Pullwright: a campaign", campaignFile),
};

for (const [path, text] of Object.entries(wanted)) {
  if (!process.argv.includes("--check")) {
    writeFileSync(urlOf(path), text);
  } else if (read(path) !== text) {
    console.error(`${path} is out of date. Run \`npm run docs\`.`);
    process.exitCode = 1;
  }
}
