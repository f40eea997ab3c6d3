import { z } from "zod";
import { PullwrightError } from "../domain/errors.js";
import { type Origin, validate } from "./document.js";
import { type FleetSettings, fleetSettings, postgresUrl } from "./fleet-settings.js";
import type { SettingsLayer } from "./settings-files.js";

type Variables = Readonly<Record<string, string | undefined>>;

const origin = (name: string): Origin => ({ name, kind: "config", cure: "docs/settings.md lists every setting." });

/** The `fleet` section with its defaults. A variable wins over the file, so that one file serves every container. */
export function fleetOf(operator: SettingsLayer, variables: Variables): FleetSettings {
  const written = validate(fleetSettings, operator.fleet ?? {}, origin("The fleet settings"));
  const read = <Value>(name: string, schema: z.ZodType<Value>): Value | undefined => {
    const value = variables[`PULLWRIGHT_${name}`]?.trim();
    return value ? validate(schema, value, origin(`PULLWRIGHT_${name}`)) : undefined;
  };
  const { postgres, temporal, artifacts } = written;
  const { shape } = fleetSettings;
  const fleet: FleetSettings = {
    ...written,
    postgres: { ...postgres, url: read("POSTGRES_URL", postgresUrl) ?? postgres.url },
    temporal: {
      ...temporal,
      address: read("TEMPORAL_ADDRESS", shape.temporal.unwrap().shape.address) ?? temporal.address,
      namespace: read("TEMPORAL_NAMESPACE", z.string()) ?? temporal.namespace,
      tls: read("TEMPORAL_TLS", z.stringbool()) ?? temporal.tls,
      caFile: read("TEMPORAL_CA_FILE", z.string()) ?? temporal.caFile,
      certFile: read("TEMPORAL_CERT_FILE", z.string()) ?? temporal.certFile,
      keyFile: read("TEMPORAL_KEY_FILE", z.string()) ?? temporal.keyFile,
    },
    artifacts: {
      ...artifacts,
      url: read("ARTIFACTS_URL", shape.artifacts.unwrap().shape.url) ?? artifacts.url,
      region: read("ARTIFACTS_REGION", z.string()) ?? artifacts.region,
    },
  };
  if (fleet.temporal.address && !fleet.postgres.url) {
    throw new PullwrightError(
      "config",
      "A Temporal address is set, but no PostgreSQL URL, and workers cannot share a SQLite file.",
      "Set fleet.postgres.url or PULLWRIGHT_POSTGRES_URL too.",
    );
  }
  return fleet;
}

/** The variables that hold the fleet's secrets, whatever they are called. */
export const fleetSecrets = ({ postgres, temporal, artifacts }: FleetSettings): string[] => [
  "PULLWRIGHT_POSTGRES_URL",
  postgres.passwordVariable,
  temporal.apiKeyVariable,
  artifacts.accessKeyVariable,
  artifacts.secretKeyVariable,
];
