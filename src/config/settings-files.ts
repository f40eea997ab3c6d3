import picomatch from "picomatch";
import type { z } from "zod";
import { PullwrightError } from "../domain/errors.js";
import { decodeText } from "../domain/text.js";
import { isRecord, type Origin, parseYaml, respell, validate } from "./document.js";
import { operatorSettings, repositorySettings, runSettings, type Settings } from "./settings.js";
import { tighten } from "./tighten.js";
import { secretVariablesOf } from "./tool-server-settings.js";

export const MAX_SETTINGS_BYTES = 256 * 1024;
export const REPOSITORY_FILE = /^\.pullwright\.ya?ml$/i;

/** Valid settings as they were written, without defaults, so that layers can be merged. */
export type SettingsLayer = Readonly<Record<string, unknown>>;

const originOf = (name: string): Origin => ({
  name,
  kind: "config",
  cure: "Correct the file; docs/settings.md lists every setting.",
});

function readLayer(schema: z.ZodType, bytes: Uint8Array, name: string): SettingsLayer {
  const origin = originOf(name);
  if (bytes.length > MAX_SETTINGS_BYTES) {
    throw new PullwrightError("config", `${name} is larger than ${MAX_SETTINGS_BYTES / 1024} KB.`, "Shorten it.");
  }
  const layer = respell(schema, parseYaml(decodeText(bytes), origin), origin);
  validate(schema, layer, origin);
  return layer as SettingsLayer;
}

export function readOperatorFile(bytes: Uint8Array, name: string): SettingsLayer {
  return readLayer(operatorSettings, bytes, name);
}

export function readRepositoryFile(bytes: Uint8Array, name: string): SettingsLayer {
  return readLayer(repositorySettings, bytes, name);
}

/** The operator's settings that concern no single run, with their defaults. */
export function installationSettings(operator: SettingsLayer): z.infer<typeof operatorSettings> {
  return validate(operatorSettings, operator, originOf("The settings"));
}

/** The variables that the operator hands to MCP servers, which are secrets whatever they are called. */
export function toolServerSecrets(operator: SettingsLayer): string[] {
  const valuesOf = (map: unknown) => (isRecord(map) ? Object.values(map).filter(isRecord) : []);
  const servers = [operator, ...valuesOf(operator.repositories)].flatMap(({ mcpServers }) => valuesOf(mcpServers));
  return servers.flatMap((server) => secretVariablesOf(server));
}

export interface SettingsSources {
  readonly operator: SettingsLayer;
  /** In place of the usual defaults, where the operator is silent. */
  readonly defaults?: SettingsLayer;
  /** From the command line. */
  readonly flags?: SettingsLayer;
  /** The repository's path or URL. */
  readonly location?: string;
  /** Its own file, from the base commit. */
  readonly repository?: SettingsLayer;
}

/** The operator's word wins. A repository fills in what the operator left open, and may tighten limits. */
export function resolveSettings({
  operator,
  defaults = {},
  flags = {},
  location,
  repository = {},
}: SettingsSources): Settings {
  const { repositories } = operator;
  const general = Object.fromEntries(Object.entries(operator).filter(([section]) => section in runSettings.shape));
  const specific = Object.entries(isRecord(repositories) ? repositories : {})
    .filter(([pattern]) => location !== undefined && namesRepository(pattern, location))
    .map(([, layer]) => layer);
  const operators = [defaults, general, ...specific, flags].reduce(merge, {});
  const parse = (layer: unknown): Settings => validate(runSettings, layer, originOf("The settings"));
  return tighten({
    filled: parse(merge(repository, operators)),
    granted: parse(operators),
    wanted: parse(merge(operators, repository)),
  });
}

/** A pattern matches the end of a path or URL, in whole segments and with or without `.git`. */
export function namesRepository(pattern: string, location: string): boolean {
  const segmentsOf = (text: string): string[] =>
    text
      .replace(/\/?\.git\/?$/, "")
      .split(/[/:]/)
      .filter(Boolean);
  const glob = `**/${segmentsOf(pattern).join("/")}`;
  return picomatch.isMatch(segmentsOf(location).join("/"), glob, { dot: true, nocase: true });
}

export function merge(under: unknown, over: unknown): unknown {
  if (!isRecord(under) || !isRecord(over)) return over ?? under;
  const keys = new Set([...Object.keys(under), ...Object.keys(over)]);
  return Object.fromEntries([...keys].map((key) => [key, merge(under[key], over[key])]));
}
