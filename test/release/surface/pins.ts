import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { DECLARED } from "./declared.js";
import type { Fields, Surface } from "./field.js";
import { OBSERVED } from "./observed.js";

const FOLDER = new URL("../pins/", import.meta.url);
const fileOf = (area: string) => new URL(`${area}.json`, FOLDER);

export const SURFACES: Record<string, () => Surface | Promise<Surface>> = { ...DECLARED, ...OBSERVED };

export const pinnedAreas = (): string[] => readdirSync(FOLDER).map((file) => file.replace(/\.json$/, ""));

export const readPins = (area: string): Surface =>
  existsSync(fileOf(area)) ? JSON.parse(readFileSync(fileOf(area), "utf8")) : {};

/** One sorted line a field, so that a diff shows each promise and two branches rarely conflict. */
export function writePins(area: string, surface: Surface): void {
  const linesOf = (fields: Fields) =>
    Object.keys(fields)
      .sort()
      .map((name) => `    ${JSON.stringify(name)}: ${JSON.stringify(fields[name])}`);
  const sides = Object.entries(surface).map(([side, fields]) => `  "${side}": {\n${linesOf(fields).join(",\n")}\n  }`);
  writeFileSync(fileOf(area), `{\n${sides.join(",\n")}\n}\n`);
}
