import { readFileSync } from "node:fs";
import { Registry } from "prom-client";
import { parse } from "yaml";
import { createProgram } from "../../../src/cli/program/program.js";
import { campaignFile } from "../../../src/config/campaign-file.js";
import { fleetOf } from "../../../src/config/fleet-of.js";
import { forgesOf } from "../../../src/config/forges-of.js";
import { operatorSettings, repositorySettings } from "../../../src/config/settings.js";
import { taskSetSchema } from "../../../src/evaluation/task-set.js";
import { createPrometheusMetrics } from "../../../src/telemetry/prometheus.js";
import { commandFields } from "./commands.js";
import type { Field, Fields, Surface } from "./field.js";
import { inputFields } from "./json-fields.js";

const read = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
const named = (names: readonly string[], prefix = ""): Fields =>
  Object.fromEntries(names.map((name) => [prefix + name, {}]));

/** What can be read from the source, by the name of its file of pins. */
export const DECLARED: Record<string, () => Surface> = {
  commands: () => ({ takes: commandFields(createProgram()) }),
  settings: () => ({
    takes: { ...inputFields("config", operatorSettings), ...inputFields("repository", repositorySettings) },
  }),
  campaigns: () => ({ takes: inputFields("campaign", campaignFile) }),
  "task-sets": () => ({ takes: inputFields("set", taskSetSchema) }),
  variables,
  metrics,
  action,
  package: packaged,
};

/** Those that stand in for settings, found by watching which are read. */
function variables(): Surface {
  const asked: string[] = [];
  const watched = new Proxy({}, { get: (_, name) => void asked.push(String(name)) });
  fleetOf({}, watched);
  forgesOf({}, watched);
  const addresses = asked.filter((name) => name.endsWith("_URL") && !name.startsWith("PULLWRIGHT_"));
  const connected = Object.fromEntries(addresses.map((name) => [name, "https://forge.example"]));
  forgesOf({}, new Proxy(connected, { get: (known, name: string) => known[name] ?? void asked.push(name) }));
  return { takes: named(asked) };
}

function metrics(): Surface {
  const registry = new Registry();
  createPrometheusMetrics(registry);
  const all = registry.getMetricsAsArray() as unknown as { name: string; type: string; labelNames: string[] }[];
  const fields = all.map(({ name, type, labelNames }) => ({
    [name]: { types: [type] },
    ...named(labelNames, `${name} `),
  }));
  return { gives: Object.assign({}, ...fields) };
}

function action(): Surface {
  const { inputs, outputs }: Record<"inputs" | "outputs", Record<string, Field>> = parse(read("action.yml"));
  const given = Object.entries(inputs).map(([name, input]) => [
    `inputs.${name}`,
    { required: input.required || undefined, default: input.default },
  ]);
  return { takes: { inputs: {}, ...Object.fromEntries(given) }, gives: named(Object.keys(outputs), "outputs.") };
}

function packaged(): Surface {
  const { name, bin, exports, files } = JSON.parse(read("package.json"));
  const shipped = ["schemas", "examples"].filter((folder) => files.includes(folder));
  return {
    gives: {
      name: { values: [name] },
      ...named(Object.keys(bin), "bin "),
      ...named(Object.keys(exports), "exports "),
      ...named(shipped, "files "),
    },
  };
}
